//! How languages write numbers and dates, and the order of text.

#[cfg_attr(not(feature = "world"), path = "english_only.rs")]
mod cldr;

use std::sync::{Arc, LazyLock};

pub(crate) use cldr::{sort_key, write_named};

#[derive(Debug, PartialEq)]
pub(crate) struct Locale {
    pub tag: String,
    pub numbers: Numbers,
    pub order: DateOrder,
    pub names: Names,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Numbers {
    pub decimal: char,
    pub group: char,
    /// The digits in each group but the last, which has three. In India they are two.
    pub group_size: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DateOrder {
    pub day_before_month: bool,
    pub year_first: bool,
}

/// Months start with January, and days with Sunday.
#[derive(Debug, PartialEq)]
pub(crate) struct Names {
    pub months: Spellings,
    /// Many languages inflect a month that stands beside its day.
    pub months_in_dates: Spellings,
    pub days: Spellings,
    /// Before and after noon.
    pub halves_of_day: Vec<String>,
    /// The other words of a long date, such as Spanish `de`.
    pub fillers: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spellings {
    pub long: Vec<String>,
    pub short: Vec<String>,
}

/// Power Fx's own formats, which stay the same when CLDR changes.
static EN_US: LazyLock<Arc<Locale>> = LazyLock::new(|| {
    let words = |words: &str| words.split(' ').map(str::to_owned).collect::<Vec<_>>();
    let spellings = |names: &str| Spellings {
        long: words(names),
        short: names.split(' ').map(|name| name[..3].to_owned()).collect(),
    };
    let months = spellings(
        "January February March April May June July August September October November December",
    );
    Arc::new(Locale {
        tag: "en-US".into(),
        numbers: Numbers {
            decimal: '.',
            group: ',',
            group_size: 3,
        },
        order: DateOrder {
            day_before_month: false,
            year_first: false,
        },
        names: Names {
            months_in_dates: months.clone(),
            months,
            days: spellings("Sunday Monday Tuesday Wednesday Thursday Friday Saturday"),
            halves_of_day: words("AM PM"),
            fillers: words("at of on the st nd rd th"),
        },
    })
});

impl Locale {
    pub fn en_us() -> &'static Self {
        &EN_US
    }

    pub fn find(tag: &str) -> Option<Arc<Self>> {
        match &*tag.to_ascii_lowercase() {
            "" | "en" | "en-us" => Some(EN_US.clone()),
            _ => cldr::load(tag).map(Arc::new),
        }
    }

    pub fn is_en_us(&self) -> bool {
        self.tag == EN_US.tag
    }
}

impl Numbers {
    /// People type a plain space or apostrophe where the language has a typographer's.
    pub fn is_group(&self, character: char) -> bool {
        let both = |is_kind: fn(char) -> bool| is_kind(self.group) && is_kind(character);
        character == self.group
            || both(char::is_whitespace)
            || both(|mark| matches!(mark, '\'' | '’'))
    }

    /// Whether a group ends where this many digits of the whole part are still to come.
    pub fn groups_before(&self, to_come: usize) -> bool {
        to_come >= 3 && (to_come - 3).is_multiple_of(self.group_size)
    }
}
