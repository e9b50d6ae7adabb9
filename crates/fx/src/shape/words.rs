//! A shape in plain words.

use std::fmt;

use super::{Kind, Strictness, ValueShape};

const CHOICES_SHOWN: usize = 6;

const SCALARS: [(Kind, &str, &str); 6] = [
    (Kind::Text, "text", "texts"),
    (Kind::Number, "a number", "numbers"),
    (Kind::Boolean, "true or false", "Booleans"),
    (Kind::Date, "a date", "dates"),
    (Kind::Time, "a time", "times"),
    (Kind::DateTime, "a date and time", "dates and times"),
];

/// Such as `a number`, `"yes" or "no"` or `a table`. Blank is named only where it stands alone.
impl fmt::Display for ValueShape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words: Vec<String> = Vec::new();
        match self.choices() {
            Some(choices) if choices.strictness == Strictness::Only => {
                let shown = choices.values.iter().take(CHOICES_SHOWN);
                words.extend(shown.map(ToString::to_string));
                let more = choices.values.len() - words.len();
                words.extend((more > 0).then(|| format!("{more} more")));
            }
            _ => {
                let kinds = SCALARS.iter().filter(|(kind, ..)| self.may_be(*kind));
                words.extend(kinds.map(|(_, word, _)| (*word).to_owned()));
            }
        }
        words.extend(self.as_record().map(|_| "a record".to_owned()));
        words.extend(self.as_table().map(|_| {
            let item = self.item();
            let kind = SCALARS.iter().find(|(kind, ..)| item.is_only(*kind));
            kind.map_or("a table".to_owned(), |(.., many)| {
                format!("a list of {many}")
            })
        }));
        match &words[..] {
            [] if self.is_unknown() => formatter.write_str("any value"),
            [] => formatter.write_str("blank"),
            [only] => formatter.write_str(only),
            [most @ .., last] => write!(formatter, "{} or {last}", most.join(", ")),
        }
    }
}
