//! Replies as HTML. A reply is untrusted, so nothing in it may run or load anything.

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd, html};

const SAFE_SCHEMES: [&str; 3] = ["http://", "https://", "mailto:"];

/// Whether it is a JSON object or list, or the start of one.
fn is_json(text: &str) -> bool {
    let parsed = || serde_json::from_str::<serde_json::Value>(text);
    text.starts_with(['{', '[']) && parsed().err().is_none_or(|error| error.is_eof())
}

/// Its words alone, on one line.
pub fn to_words(markdown: &str) -> String {
    let mut words = String::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                words.push_str(&text)
            }
            Event::Start(_) | Event::End(TagEnd::Strong | TagEnd::Emphasis | TagEnd::Link) => {}
            _ => words.push(' '),
        }
    }
    words.trim().to_owned()
}

/// JSON is shown as it is, since Markdown would take its `*`, `_` and `\`.
pub fn to_html(markdown: &str) -> String {
    let mut output = String::new();
    if is_json(markdown.trim()) {
        let block = [
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
            Event::Text(markdown.trim().into()),
            Event::End(TagEnd::CodeBlock),
        ];
        write(&mut block.into_iter(), &mut output);
        return output;
    }
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    // For each link or image that is open, whether it became an anchor.
    let mut anchors = Vec::new();
    let mut events = Parser::new_ext(markdown, options).filter_map(|event| match event {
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
    write(&mut events, &mut output);
    // A reply's own angle brackets are escaped by now, so these are the tables that were drawn.
    output
        .replace(
            "<table>",
            "<div class=\"table-scroll\" tabindex=\"0\"><table>",
        )
        .replace("</table>", "</table></div>")
}

/// It takes any events, so that the writer is compiled once.
fn write<'a>(events: &mut dyn Iterator<Item = Event<'a>>, output: &mut String) {
    html::push_html(output, events);
}

fn open_anchor(address: &str) -> Option<String> {
    let lower = address.to_ascii_lowercase();
    SAFE_SCHEMES
        .iter()
        .any(|scheme| lower.starts_with(scheme))
        .then(|| {
            let address = address
                .replace('&', "&amp;")
                .replace('"', "&quot;")
                .replace('<', "&lt;");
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
    fn json_keeps_every_character_even_while_it_is_written() {
        for json in [r#"{"a": "*b* \"c\" __d__"}"#, r#"[{"path": "C:\\_x_"#] {
            assert_eq!(to_html(json), format!("<pre><code>{json}</code></pre>\n"));
        }
        assert!(to_html("[1] is *the* source").contains("<em>"));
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
