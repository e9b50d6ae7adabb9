//! Which comparisons suit a type of data, what they are called, and what they compare it with.

use baton_fx::shape::Constant;
use baton_fx::typed::{self, Points};

use super::Operator::*;
use super::{Clause, DataKind, DataType, Datum, Operand, Operator, Reading};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Comparison {
    pub label: &'static str,
    pub operator: Operator,
    /// What it takes the subject for.
    pub reading: Reading,
}

/// What a comparison needs on its right.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Wanted {
    Nothing,
    Text,
    Number,
    Boolean,
    Date,
}

type Labels = &'static [(Operator, &'static str)];

const SAME: Labels = &[(Equal, "is"), (NotEqual, "is not")];
const TEXTS: Labels = &[
    (EqualInAnyCase, "is"),
    (NotEqualInAnyCase, "is not"),
    (Contains, "contains"),
    (Lacks, "does not contain"),
    (StartsWith, "starts with"),
    (EndsWith, "ends with"),
    (Equal, "is exactly"),
    (NotEqual, "is not exactly"),
];
const AMOUNTS: Labels = &[
    (Greater, "is more than"),
    (GreaterOrEqual, "is at least"),
    (Less, "is less than"),
    (LessOrEqual, "is at most"),
];
const DATES: Labels = &[
    (Less, "is before"),
    (Greater, "is after"),
    (LessOrEqual, "is on or before"),
    (GreaterOrEqual, "is on or after"),
    (Equal, "is on"),
    (NotEqual, "is not on"),
];
const COUNTS: Labels = &[
    (Greater, "has more items than"),
    (Less, "has fewer items than"),
    (Equal, "has this many items"),
    (NotEqual, "has not this many items"),
    (GreaterOrEqual, "has at least this many"),
    (LessOrEqual, "has at most this many"),
];
const NUMBERS_IN_TEXT: Labels = &[(Equal, "is the number"), (NotEqual, "is not the number")];
const ITEMS: Labels = &[(Contains, "includes"), (Lacks, "does not include")];
const ROWS: Labels = &[(SomeRows, "has items"), (NoRows, "has no items")];
const TRUTH: Labels = &[(True, "is yes"), (False, "is no")];
const BLANKS: Labels = &[(NotBlank, "is not empty"), (Blank, "is empty")];

/// The most usual comes first.
fn comparisons(subject: &Datum, data: &DataType) -> Vec<Comparison> {
    let (plain, date) = (Reading::AsItIs, subject.date_reading());
    let text = [
        (TEXTS, plain),
        (BLANKS, plain),
        (AMOUNTS, Reading::Number),
        (NUMBERS_IN_TEXT, Reading::Number),
        (DATES, date),
    ];
    let groups: &[(Labels, Reading)] = match data.kind {
        _ if subject.shift.is_some() => &[(DATES, subject.reading)],
        DataKind::Text if data.is_closed => &[(SAME, plain), (BLANKS, plain)],
        DataKind::Text => &text,
        DataKind::Unknown => &[&text[..], &[(TRUTH, plain)]].concat(),
        DataKind::Number => &[(AMOUNTS, plain), (SAME, plain), (BLANKS, plain)],
        DataKind::YesOrNo => &[(TRUTH, plain), (BLANKS, plain)],
        DataKind::Date | DataKind::DateTime => &[(DATES, date), (BLANKS, plain)],
        DataKind::Texts | DataKind::Numbers => {
            &[(ITEMS, plain), (ROWS, plain), (COUNTS, Reading::Count)]
        }
        DataKind::Table => &[(ROWS, plain), (COUNTS, Reading::Count)],
        DataKind::File | DataKind::Record => &[(BLANKS, plain)],
    };
    let group = |&(labels, reading): &(Labels, Reading)| {
        labels.iter().map(move |&(operator, label)| Comparison {
            label,
            operator,
            reading,
        })
    };
    groups.iter().flat_map(group).collect()
}

impl Clause {
    /// The usual check of such data, with nothing to compare it with yet.
    pub fn about(subject: Datum, data: &DataType) -> Self {
        let usual = comparisons(&subject, data)[0];
        let clause = Self {
            subject: Datum {
                reading: usual.reading,
                ..subject
            },
            operator: usual.operator,
            operand: None,
        };
        let fails = clause.needs_data(data);
        clause.failing_if_empty(fails)
    }

    /// The same check of other data, as far as it suits that.
    pub fn moved_to(&self, own: &DataType, subject: Datum, data: &DataType) -> Self {
        match own == data && self.subject.date_reading() == subject.date_reading() {
            true => {
                let mut moved = self.clone();
                moved.subject.source = subject.source;
                moved.subject.is_needed = false;
                moved.failing_if_empty(self.needs_data(data))
            }
            false => Self::about(subject, data),
        }
    }

    /// Those that suit its subject, and the place of its own, which is always among them.
    pub fn comparisons(&self, data: &DataType) -> (Vec<Comparison>, usize) {
        let (mut offered, reading) = (comparisons(&self.subject, data), self.subject.reading);
        let is_own =
            |other: &Comparison| (other.operator, other.reading) == (self.operator, reading);
        if let Some(place) = offered.iter().position(is_own) {
            return (offered, place);
        }
        let first = match self.wanted(data) {
            _ if reading == Reading::Count => COUNTS,
            Wanted::Date => DATES,
            _ => SAME,
        };
        let mut labels = [first, AMOUNTS, TEXTS, ROWS, TRUTH, BLANKS]
            .into_iter()
            .flatten();
        let label = labels.find(|(own, _)| *own == self.operator);
        let own = Comparison {
            label: label.map_or("", |(_, label)| label),
            operator: self.operator,
            reading,
        };
        // It takes the place of one that would read the same.
        let twin = offered.iter().position(|other| other.label == own.label);
        let place = twin.unwrap_or(offered.len());
        offered.splice(place..place + usize::from(twin.is_some()), [own]);
        (offered, place)
    }

    /// It keeps its operand if that still fits.
    pub fn compared(&self, comparison: Comparison, data: &DataType) -> Self {
        let mut new = Self {
            subject: Datum {
                reading: comparison.reading,
                ..self.subject.clone()
            },
            operator: comparison.operator,
            operand: None,
        };
        let wanted = new.wanted(data);
        new.operand = match &self.operand {
            Some(Operand::Data(_)) if wanted == self.wanted(data) => self.operand.clone(),
            Some(Operand::Data(_)) | None => None,
            Some(constant) => wanted.read(&constant.typed()),
        };
        match (self.needs_data(data), new.needs_data(data)) {
            // What its author has chosen for empty data still holds.
            (true, true) if self.subject.reading != Reading::Count => new,
            (_, fails) => new.failing_if_empty(fails),
        }
    }

    pub fn wanted(&self, data: &DataType) -> Wanted {
        match (&self.operand, self.subject.reading, data.kind) {
            _ if !self.operator.takes_operand() => Wanted::Nothing,
            (Some(Operand::Text(_)), ..) => Wanted::Text,
            (Some(Operand::Number(_)), ..) => Wanted::Number,
            (Some(Operand::Boolean(_)), ..) => Wanted::Boolean,
            (Some(Operand::Date(_)), ..) => Wanted::Date,
            (_, Reading::Number | Reading::Count, _) => Wanted::Number,
            (_, Reading::Date | Reading::DateTime, _) => Wanted::Date,
            (.., DataKind::Number | DataKind::Numbers) => Wanted::Number,
            (.., DataKind::Date | DataKind::DateTime) => Wanted::Date,
            (.., DataKind::YesOrNo) => Wanted::Boolean,
            _ if AMOUNTS.iter().any(|(own, _)| *own == self.operator) => Wanted::Number,
            _ => Wanted::Text,
        }
    }

    /// The values to pick the operand from, as they would be typed.
    pub fn choices(&self, data: &DataType) -> Vec<String> {
        let typed = |choice: &Constant| match choice {
            Constant::Text(text) | Constant::Number(text) => text.to_string(),
        };
        let is_list = matches!(data.kind, DataKind::Texts | DataKind::Numbers);
        match self.operator {
            _ if self.wanted(data) == Wanted::Boolean => vec!["yes".into(), "no".into()],
            _ if self.subject.reading != Reading::AsItIs => Vec::new(),
            Equal | NotEqual | EqualInAnyCase | NotEqualInAnyCase => {
                data.choices.iter().map(typed).collect()
            }
            Contains | Lacks if is_list => data.choices.iter().map(typed).collect(),
            _ => Vec::new(),
        }
    }
}

impl Wanted {
    /// What was typed in the operand's box. Text is only ever text.
    pub fn read(self, typed: &str) -> Option<Operand> {
        match self {
            Self::Nothing => None,
            Self::Text => (!typed.is_empty()).then(|| Operand::Text(typed.to_owned())),
            Self::Number => {
                let number = typed::number(typed, Points::Trusted).ok()?;
                let is_exact = matches!(number, baton_fx::Value::Decimal(_));
                is_exact.then(|| Operand::Number(number.render()))
            }
            Self::Boolean => (!typed.is_empty()).then(|| Operand::Boolean(typed == "yes")),
            Self::Date => match typed::date(typed).ok()? {
                // `Date` takes a smaller year for one after 1900.
                baton_fx::Value::Date(date) if date.year() >= 1900 => {
                    let parts = [date.year(), date.month().into(), date.day().into()];
                    Some(Operand::Date(parts.map(i16::unsigned_abs)))
                }
                _ => None,
            },
        }
    }

    /// Whether data of this kind can be the operand.
    pub fn accepts(self, kind: DataKind) -> bool {
        use DataKind::*;
        matches!(
            (self, kind),
            (_, Unknown)
                | (Self::Text | Self::Number | Self::Date, Text)
                | (Self::Number, Number)
                | (Self::Boolean, YesOrNo)
                | (Self::Date, Date | DateTime)
        )
    }

    /// Data as the operand, converted if it needs to be.
    pub fn data(self, datum: Datum, kind: DataKind) -> Operand {
        let reading = match self {
            Self::Number if kind != DataKind::Number => Reading::Number,
            Self::Date => datum.date_reading(),
            _ => Reading::AsItIs,
        };
        Operand::Data(Datum { reading, ..datum })
    }
}

impl Operand {
    /// As its box shows it.
    pub fn typed(&self) -> String {
        match self {
            Self::Text(text) | Self::Number(text) => text.clone(),
            Self::Boolean(truth) => if *truth { "yes" } else { "no" }.to_owned(),
            Self::Date([year, month, day]) => format!("{year:04}-{month:02}-{day:02}"),
            Self::Data(datum) => datum.label(),
        }
    }
}
