//! Cutting text into words, in any script.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// In bytes. Anything longer is data, which nobody types.
const LONGEST_WORD: usize = 120;

#[derive(Debug, PartialEq)]
pub(crate) enum Word<'a> {
    Whole(&'a str),
    /// One or two neighbouring characters of a script that puts no spaces between words.
    Gram(&'a str),
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Gap,
    Spaced,
    /// Only its pairs of characters mean anything.
    Unspaced,
    /// Each character may be a word too.
    Ideographic,
}

fn class(letter: char) -> Class {
    match letter {
        _ if !letter.is_alphanumeric() => Class::Gap,
        '\0'..='\u{dff}' => Class::Spaced,
        // Thai, Lao, Tibetan, Myanmar, Khmer, and the kana.
        '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3005}'..='\u{30ff}' => {
            Class::Unspaced
        }
        // Han, and Hangul, whose words run on into their particles.
        '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{3ffff}' => {
            Class::Ideographic
        }
        _ => Class::Spaced,
    }
}

/// In lower case, with one spelling for ligatures, full-width letters and the like.
pub(crate) fn normalised(text: &str) -> String {
    // Soft hyphens, joiners, Arabic's filler, and the vowel signs of Hebrew and Arabic.
    let is_optional = |letter: &char| {
        matches!(
            letter,
            '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{2060}' | '\u{feff}' | '\u{640}'
        ) || matches!(letter, '\u{591}'..='\u{5bd}' | '\u{5c1}' | '\u{5c2}' | '\u{64b}'..='\u{652}')
    };
    match text.is_ascii() {
        true => text.to_ascii_lowercase(),
        false => (text.nfkc().filter(|letter| !is_optional(letter)))
            .flat_map(|letter| if letter == 'İ' { 'I' } else { letter }.to_lowercase())
            .collect(),
    }
}

/// As people type it on a keyboard that lacks its accents.
pub(crate) fn without_accents(word: &str) -> String {
    let mut plain = String::with_capacity(word.len());
    for letter in word.nfd() {
        match letter {
            '\u{300}'..='\u{36f}' => {}
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' => plain.push('d'),
            'ı' => plain.push('i'),
            'ς' => plain.push('σ'),
            other => plain.push(other),
        }
    }
    plain
}

/// Each word of a [`normalised`] text. Two that a hyphen joins also count as one, as a line may
/// have been broken there.
pub(crate) fn each_word(text: &str, mut take: impl FnMut(Word)) {
    let mut letters = text.char_indices().peekable();
    // The last whole word with where it ends, and where the last character of a run of grams starts.
    let (mut last_word, mut last_gram) = (None::<(&str, usize)>, None);
    while let Some((start, first)) = letters.next() {
        let own = class(first);
        let belongs = |letter: char| match own {
            Class::Gap => false,
            _ if !letter.is_ascii() && is_combining_mark(letter) => true,
            _ => own == Class::Spaced && class(letter) == own,
        };
        while letters.next_if(|(_, letter)| belongs(*letter)).is_some() {}
        let end = letters.peek().map_or(text.len(), |(place, _)| *place);
        let piece = &text[start..end];
        match own {
            // Such text is wrapped anywhere, so a line's end parts no words.
            Class::Gap if first == '\n' => {}
            _ if own == Class::Gap || piece.len() > LONGEST_WORD => last_gram = None,
            Class::Gap | Class::Spaced => {
                take(Word::Whole(piece));
                if let Some((head, from)) = last_word
                    && matches!(&text[from..start], "-" | "-\n" | "\u{2010}" | "\u{2010}\n")
                {
                    take(Word::Whole(&format!("{head}{piece}")));
                }
                (last_word, last_gram) = (Some((piece, end)), None);
            }
            Class::Unspaced | Class::Ideographic => {
                let is_last = letters
                    .peek()
                    .is_none_or(|(_, next)| matches!(class(*next), Class::Gap | Class::Spaced));
                if own == Class::Ideographic || last_gram.is_none() && is_last {
                    take(Word::Gram(piece));
                }
                if let Some(from) = last_gram.replace(start) {
                    take(Word::Gram(&text[from..end].replace('\n', "")));
                }
            }
        }
    }
}

#[test]
fn words_are_found_in_every_script() {
    for (text, expected) in [
        ("The ﬁrst E-mail, ＡＢＣ", "the first e mail email abc"),
        ("vaca-\ntion so\u{ad}ft", "vaca tion vacation soft"),
        ("年假\n天数。5天", "年 假 年假 天 假天 数 天数 5 天"),
        ("ルール", "ルー ール"),
        ("วันลา", "วัน นล ลา"),
        ("छुट्टी के दिन", "छुट्टी के दिन"),
    ] {
        let mut words = Vec::new();
        each_word(&normalised(text), |word| {
            let (Word::Whole(word) | Word::Gram(word)) = word;
            words.push(word.to_owned())
        });
        assert_eq!(words.join(" "), expected);
    }
}
