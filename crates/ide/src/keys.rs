//! The keys that could start at the caret. Indentation decides, since text seldom parses halfway
//! through a key.

use baton_lang::catalogue::{self, Field, Shape};

/// A line's column, whether it starts a list's item, and the rest of it.
fn parts(line: &str) -> (usize, bool, &str) {
    let content = line.trim_start_matches([' ', '-']);
    let column = line.len() - content.len();
    (column, line[..column].contains('-'), content)
}

/// Each key with its help, and how much of one has been typed. `before` is the file up to the caret.
pub(crate) fn at(
    before: &str,
    root: &'static [Field],
) -> Option<(Vec<(&'static str, &'static str)>, usize)> {
    let mut lines = before.trim_start_matches('\u{feff}').rsplit(['\n', '\r']);
    let (mut column, mut is_at_top, typed) = parts(lines.next()?);
    if !typed.chars().all(char::is_alphanumeric) {
        return None;
    }
    let (mut fields, mut path) = (Vec::from_iter(root), Vec::new());
    for (depth, starts_item, content) in lines.map(parts) {
        if content.is_empty() || content.starts_with('#') || depth > column {
            continue;
        }
        let (key, value) = content.split_once(':').unwrap_or((content, ""));
        if depth < column {
            path.push(key);
        } else if is_at_top {
            continue;
        } else if let Some(kind) =
            catalogue::kind(value.trim()).filter(|_| key == "kind" && depth > 0)
        {
            fields = kind.all_fields();
            break;
        }
        (column, is_at_top) = (depth, starts_item);
    }
    Some((inside(fields, path.into_iter().rev())?, typed.len()))
}

fn inside<'a>(
    mut fields: Vec<&'static Field>,
    path: impl Iterator<Item = &'a str>,
) -> Option<Vec<(&'static str, &'static str)>> {
    let mut prefix = String::new();
    for key in path {
        prefix += key;
        let field = fields
            .iter()
            .find(|field| field.spellings().any(|spelling| spelling == prefix));
        match field.map(|field| field.shape) {
            Some(Shape::Actions) => {
                (fields, prefix) = (catalogue::COMMON[..1].iter().collect(), String::new())
            }
            Some(Shape::Rows(row)) => (fields, prefix) = (row.iter().collect(), String::new()),
            Some(Shape::Other) if prefix == "webhook" => {
                (fields, prefix) = (catalogue::WEBHOOK.iter().collect(), String::new())
            }
            _ if catalogue::is_group(&prefix, &fields) => prefix.push('.'),
            _ => return None,
        }
    }
    let mut keys: Vec<(&str, &str)> = Vec::new();
    for field in fields
        .iter()
        .filter(|field| field.is_offered() || field.key == "kind")
    {
        let rest = field.key.strip_prefix(&prefix).unwrap_or("");
        let (key, help) = rest
            .split_once('.')
            .map_or((rest, field.help), |(group, _)| (group, ""));
        if !key.is_empty() && keys.iter().all(|(known, _)| *known != key) {
            keys.push((key, help));
        }
    }
    Some(keys)
}
