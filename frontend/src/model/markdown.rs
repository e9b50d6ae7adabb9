//! Replies as HTML. A reply is untrusted, so nothing in it may run or load anything.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd, html};

const SAFE_SCHEMES: [&str; 3] = ["http://", "https://", "mailto:"];

pub fn to_html(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    // For each link or image that is open, whether it became an anchor.
    let mut anchors = Vec::new();
    let events = Parser::new_ext(markdown, options).filter_map(|event| match event {
        Event::Start(Tag::HtmlBlock) => Some(Event::Html("<p class=\"verbatim\">".into())),
        Event::End(TagEnd::HtmlBlock) => Some(Event::Html("</p>".into())),
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        // People who write a message mean its line breaks.
        Event::SoftBreak => Some(Event::HardBreak),
        // An image becomes a link: loading it would tell its host what the reply says.
        Event::Start(
            Tag::Link {
                link_type,
                dest_url,
                ..
            }
            | Tag::Image {
                link_type,
                dest_url,
                ..
            },
        ) => {
            let scheme = if link_type == LinkType::Email {
                "mailto:"
            } else {
                ""
            };
            let anchor =
                open_anchor(&format!("{scheme}{dest_url}")).filter(|_| !anchors.contains(&true));
            anchors.push(anchor.is_some());
            anchor.map(|anchor| Event::InlineHtml(anchor.into()))
        }
        Event::End(TagEnd::Link | TagEnd::Image) => {
            anchors.pop()?.then(|| Event::InlineHtml("</a>".into()))
        }
        other => Some(other),
    });
    let mut output = String::new();
    html::push_html(&mut output, events);
    output
}

fn open_anchor(address: &str) -> Option<String> {
    let lower = address.to_ascii_lowercase();
    SAFE_SCHEMES
        .iter()
        .any(|scheme| lower.starts_with(scheme))
        .then(|| {
            let address = address.replace('&', "&amp;").replace('"', "&quot;");
            format!("<a href=\"{address}\" target=\"_blank\" rel=\"noopener noreferrer\">")
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_is_rendered() {
        assert_eq!(to_html("**a**\nb"), "<p><strong>a</strong><br />\nb</p>\n");
        assert!(to_html("|a|\n|-|\n|1|").contains("<td>1</td>"));
    }

    #[test]
    fn html_stays_text() {
        for source in [
            "<script>alert(1)</script>",
            "hi <img src=x onerror=alert(1)>",
        ] {
            let escaped = source.replace('<', "&lt;").replace('>', "&gt;");
            assert!(to_html(source).contains(&escaped), "{source}");
        }
    }

    #[test]
    fn only_web_and_mail_links_are_live() {
        assert_eq!(
            to_html("[x](javascript:alert(1)) ![y](data:a)"),
            "<p>x y</p>\n"
        );
        assert!(to_html("<a@example.com>").contains("href=\"mailto:a@example.com\""));
        let image = to_html("![chart](<https://example.com/\"x>)");
        assert!(
            image.starts_with("<p><a href=\"https://example.com/&quot;x\""),
            "{image}"
        );
    }
}
