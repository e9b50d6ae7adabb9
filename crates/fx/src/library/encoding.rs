//! Character codes, hexadecimal, and escaping for URLs and HTML.

use super::declaration::Param::{Float, Text};
use super::declaration::{DECIMAL, TEXT, takes};
use crate::error::{ErrorKind, Outcome, fail, invalid};
use crate::eval::{Args, Context};

/// Hexadecimal numbers have ten digits, in two's complement.
const HEX_RANGE: i64 = 1 << 40;

declare! { "Encoding", Plain:
    Char "(code)", "The character with a code from 1 to 255.",
    "Char(65)" => r#""A""#,
    takes(&[Float], TEXT).on_columns(), Eager(|_, args| character(args, 255));

    UniChar "(code)", "The character with a Unicode code point.",
    "UniChar(8364)" => r#""€""#,
    takes(&[Float], TEXT).on_columns(), Eager(|_, args| character(args, char::MAX.into()));

    Dec2Hex "(number, [digits])", "A number in hexadecimal.",
    "Dec2Hex(255, 4)" => r#""00FF""#,
    takes(&[Float, Float], TEXT).optional(1).on_columns(), Eager(to_hex);

    Hex2Dec "(text)", "The number that hexadecimal text spells.",
    r#"Hex2Dec("ff")"# => "255",
    takes(&[Text], DECIMAL).on_columns(), Eager(from_hex);

    EncodeUrl "(text)", "Text escaped for use as part of a URL.",
    r#"EncodeUrl("tea & cake")"# => r#""tea%20%26%20cake""#,
    takes(&[Text], TEXT), Eager(encode_url);

    EncodeHTML "(text)", "Text escaped for use in HTML.",
    r#"EncodeHTML("1 < 2")"# => r#""1 &lt; 2""#,
    takes(&[Text], TEXT), Eager(encode_html);

    PlainText "(html)", "Text without its HTML tags, and with the common entities decoded.",
    r#"PlainText("<b>tea</b> &amp; cake")"# => r#""tea & cake""#,
    takes(&[Text], TEXT), Eager(plain_text);
}

fn character(args: Args, highest: u32) -> Outcome {
    let code = u32::try_from(args.whole(0))
        .ok()
        .filter(|code| (1..=highest).contains(code));
    let code = code.ok_or_else(|| invalid(format!("a character's code is from 1 to {highest}")))?;
    let half = || {
        fail(
            ErrorKind::NotApplicable,
            "half of a surrogate pair is not a character",
        )
    };
    Ok(char::from_u32(code).ok_or_else(half)?.to_string().into())
}

fn to_hex(_: &mut Context, args: Args) -> Outcome {
    let (number, digits) = (args.float(0).floor() as i64, args.whole(1));
    let numeric = |message| Err(fail(ErrorKind::Numeric, message));
    if !(-HEX_RANGE / 2..HEX_RANGE / 2).contains(&number)
        || (args.has(1) && !(1..=10).contains(&digits))
    {
        return numeric("a hexadecimal number has at most ten digits");
    }
    let hex = format!("{:01$X}", number.rem_euclid(HEX_RANGE), digits as usize);
    if number >= 0 && digits > 0 && hex.len() > digits as usize {
        return numeric("the number needs more digits");
    }
    Ok(hex.into())
}

fn from_hex(_: &mut Context, args: Args) -> Outcome {
    let text = args.text(0);
    let add_digit = |sum: i64, digit: char| Some(sum * 16 + i64::from(digit.to_digit(16)?));
    match (text.len() <= 10)
        .then(|| text.chars().try_fold(0, add_digit))
        .flatten()
    {
        Some(number) if number >= HEX_RANGE / 2 => Ok((number - HEX_RANGE).into()),
        Some(number) => Ok(number.into()),
        None => Err(fail(
            ErrorKind::Numeric,
            "expected up to ten hexadecimal digits",
        )),
    }
}

fn encode_url(context: &mut Context, args: Args) -> Outcome {
    context.budget.spend(args.text(0).len())?;
    let mut encoded = String::new();
    for byte in args.text(0).bytes() {
        if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) {
            encoded.push(byte.into());
        } else {
            context.append(&mut encoded, &format!("%{byte:02X}"))?;
        }
    }
    Ok(encoded.into())
}

fn encode_html(context: &mut Context, args: Args) -> Outcome {
    context.budget.spend(args.text(0).len())?;
    let mut encoded = String::new();
    for character in args.text(0).chars() {
        match character {
            '<' => encoded.push_str("&lt;"),
            '>' => encoded.push_str("&gt;"),
            '&' => encoded.push_str("&amp;"),
            '"' => encoded.push_str("&quot;"),
            '\'' | '\u{a0}'..='\u{ff}' | '\u{10000}'.. => {
                encoded += &format!("&#{};", u32::from(character))
            }
            _ => encoded.push(character),
        }
    }
    Ok(encoded.into())
}

fn plain_text(context: &mut Context, args: Args) -> Outcome {
    let mut rest = args.text(0);
    context.budget.spend(rest.len())?;
    let mut text = String::new();
    while let Some((before, (tag, after))) = rest
        .split_once('<')
        .and_then(|(before, tagged)| Some((before, tagged.split_once('>')?)))
    {
        decode_entities(before, &mut text);
        let name = tag
            .split(|character: char| character.is_whitespace())
            .next()
            .unwrap_or(tag);
        let past = |end: &str| after.split_once(end).map_or("", |(_, past)| past);
        rest = match name.trim_end_matches('/').to_ascii_lowercase().as_str() {
            hidden @ ("script" | "style" | "header") if !tag.ends_with('/') => {
                past(&format!("</{hidden}>"))
            }
            _ if tag.starts_with("!--") && !tag.ends_with("--") => past("-->"),
            name => {
                text.push_str(match name {
                    "br" | "li" => "\n",
                    "p" | "div" | "tr" => "\n\n",
                    _ => "",
                });
                after
            }
        };
    }
    decode_entities(rest, &mut text);
    Ok(text.trim().into())
}

fn decode_entities(html: &str, text: &mut String) {
    let mut parts = html.split('&');
    text.extend(parts.next());
    for part in parts {
        match part
            .split_once(';')
            .and_then(|(name, rest)| Some((entity(name)?, rest)))
        {
            Some((character, rest)) => text.extend(std::iter::once(character).chain(rest.chars())),
            None => text.extend(["&", part]),
        }
    }
}

fn entity(name: &str) -> Option<char> {
    const NAMED: &[(&str, char)] = &[
        ("lt", '<'),
        ("gt", '>'),
        ("amp", '&'),
        ("quot", '"'),
        ("apos", '\''),
        ("nbsp", ' '),
        ("copy", '©'),
        ("reg", '®'),
        ("trade", '™'),
        ("euro", '€'),
        ("pound", '£'),
        ("deg", '°'),
        ("ndash", '–'),
        ("mdash", '—'),
        ("hellip", '…'),
        ("lsquo", '‘'),
        ("rsquo", '’'),
        ("ldquo", '“'),
        ("rdquo", '”'),
    ];
    let Some(code) = name.strip_prefix('#') else {
        return NAMED
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, character)| *character);
    };
    let (digits, radix) = code
        .strip_prefix(['x', 'X'])
        .map_or((code, 10), |hex| (hex, 16));
    char::from_u32(u32::from_str_radix(digits, radix).ok()?)
}
