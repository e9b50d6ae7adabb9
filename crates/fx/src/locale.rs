//! How languages write numbers and dates.

#[derive(Debug)]
pub(crate) struct Locale {
    pub tag: &'static str,
    pub decimal: char,
    pub group: char,
    pub currency: &'static str,
    /// Names separated by spaces, from January and from Sunday.
    pub months: &'static str,
    pub short_months: &'static str,
    pub days: &'static str,
    pub short_days: &'static str,
    /// Patterns, in the notation of the `Text` function.
    pub short_date: &'static str,
    pub long_date: &'static str,
    pub twelve_hours: bool,
}

const ENGLISH: Locale = Locale {
    tag: "en-US",
    decimal: '.',
    group: ',',
    currency: "$",
    months: "January February March April May June July August September October November December",
    short_months: "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec",
    days: "Sunday Monday Tuesday Wednesday Thursday Friday Saturday",
    short_days: "Sun Mon Tue Wed Thu Fri Sat",
    short_date: "m/d/yyyy",
    long_date: "dddd, mmmm d, yyyy",
    twelve_hours: true,
};

const FRENCH: Locale = Locale {
    tag: "fr-FR",
    decimal: ',',
    group: '\u{202f}',
    currency: "€",
    months: "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    short_months: "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
    days: "dimanche lundi mardi mercredi jeudi vendredi samedi",
    short_days: "dim. lun. mar. mer. jeu. ven. sam.",
    short_date: "dd/mm/yyyy",
    long_date: "dddd d mmmm yyyy",
    twelve_hours: false,
};

const PORTUGUESE: Locale = Locale {
    tag: "pt-BR",
    group: '.',
    currency: "R$",
    months: "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    short_months: "jan. fev. mar. abr. mai. jun. jul. ago. set. out. nov. dez.",
    days: "domingo segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado",
    short_days: "dom. seg. ter. qua. qui. sex. sáb.",
    long_date: "dddd, d \"de\" mmmm \"de\" yyyy",
    ..FRENCH
};

/// The first entry of a language serves its other regions.
static LOCALES: &[Locale] = &[
    ENGLISH,
    Locale {
        tag: "en-GB",
        currency: "£",
        short_date: "dd/mm/yyyy",
        long_date: "dddd, d mmmm yyyy",
        twelve_hours: false,
        ..ENGLISH
    },
    FRENCH,
    PORTUGUESE,
    Locale {
        tag: "pt-PT",
        group: '\u{a0}',
        currency: "€",
        ..PORTUGUESE
    },
    Locale {
        tag: "de-DE",
        group: '.',
        months: "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
        short_months: "Jan Feb Mär Apr Mai Jun Jul Aug Sep Okt Nov Dez",
        days: "Sonntag Montag Dienstag Mittwoch Donnerstag Freitag Samstag",
        short_days: "So Mo Di Mi Do Fr Sa",
        short_date: "dd.mm.yyyy",
        long_date: "dddd, d. mmmm yyyy",
        ..FRENCH
    },
    Locale {
        tag: "es-ES",
        currency: "€",
        months: "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
        short_months: "ene feb mar abr may jun jul ago sept oct nov dic",
        days: "domingo lunes martes miércoles jueves viernes sábado",
        short_days: "dom lun mar mié jue vie sáb",
        short_date: "d/m/yyyy",
        ..PORTUGUESE
    },
    Locale {
        tag: "it-IT",
        group: '.',
        months: "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
        short_months: "gen feb mar apr mag giu lug ago set ott nov dic",
        days: "domenica lunedì martedì mercoledì giovedì venerdì sabato",
        short_days: "dom lun mar mer gio ven sab",
        ..FRENCH
    },
    Locale {
        tag: "nl-NL",
        group: '.',
        months: "januari februari maart april mei juni juli augustus september oktober november december",
        short_months: "jan feb mrt apr mei jun jul aug sep okt nov dec",
        days: "zondag maandag dinsdag woensdag donderdag vrijdag zaterdag",
        short_days: "zo ma di wo do vr za",
        short_date: "dd-mm-yyyy",
        ..FRENCH
    },
];

impl Locale {
    pub const EN_US: &Self = &ENGLISH;

    pub fn find(tag: &str) -> Option<&'static Self> {
        let language = |tag: &str| tag.split('-').next().unwrap_or("").to_ascii_lowercase();
        let exact = LOCALES
            .iter()
            .find(|locale| locale.tag.eq_ignore_ascii_case(tag));
        exact.or_else(|| {
            LOCALES
                .iter()
                .find(|locale| language(locale.tag) == language(tag))
        })
    }

    /// People type a plain space where the language groups digits with a narrow one.
    pub fn is_group(&self, character: char) -> bool {
        character == self.group || (self.group.is_whitespace() && character.is_whitespace())
    }

    pub fn day_comes_first(&self) -> bool {
        self.short_date.starts_with('d')
    }
}
