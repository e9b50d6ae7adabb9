//! Pattern text to instructions, refusing what engines disagree on.

use std::ops::Range;

use super::{Class, Group, Instruction, Options, Pattern};

const MAX_NESTING: usize = 31;
const MAX_GROUPS: usize = 250;
const MAX_LOOK_BEHIND: usize = 250;
const MAX_NAME: usize = 62;
const MAX_COUNT: usize = i32::MAX as usize;

type Parsed<T> = Result<T, &'static str>;

/// Compiled code, with the least and most characters that it can match.
#[derive(Default)]
struct Piece {
    code: Vec<Instruction>,
    least: usize,
    most: usize,
}

impl Piece {
    fn of(instruction: Instruction, length: usize) -> Self {
        Self {
            code: vec![instruction],
            least: length,
            most: length,
        }
    }

    fn wrapped(
        mut self,
        before: impl IntoIterator<Item = Instruction>,
        after: Instruction,
    ) -> Self {
        self.code.splice(..0, before);
        self.code.push(after);
        self
    }
}

/// What is known about a capturing group.
#[derive(Default)]
struct Capture {
    /// The range of its lengths, once it is closed.
    lengths: Option<(usize, usize)>,
    /// Whether a match can pass it by.
    optional: bool,
}

struct Parser<'a> {
    rest: &'a str,
    pattern: Pattern,
    captures: Vec<Capture>,
}

impl Pattern {
    pub fn compile(text: &str, options: Options) -> Parsed<Self> {
        let pattern = Self {
            code: Vec::new(),
            slots: 0,
            options,
            groups: Vec::new(),
        };
        let mut parser = Parser {
            rest: text,
            pattern,
            captures: Vec::new(),
        };
        parser.inline_options()?;
        let mut code = parser.alternatives(0)?.code;
        if !parser.rest.is_empty() {
            return Err("a `)` has no `(`");
        }
        code.splice(..0, options.at_start.then_some(Instruction::Start));
        code.extend(options.at_end.then_some(Instruction::End));
        code.push(Instruction::Done);
        Ok(Self {
            code,
            ..parser.pattern
        })
    }
}

impl<'a> Parser<'a> {
    fn eat(&mut self, text: &str) -> bool {
        self.rest
            .strip_prefix(text)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn next(&mut self, missing: &'static str) -> Parsed<char> {
        let character = self.rest.chars().next().ok_or(missing)?;
        self.rest = &self.rest[character.len_utf8()..];
        Ok(character)
    }

    fn until(&mut self, end: char, missing: &'static str) -> Parsed<&'a str> {
        let (taken, rest) = self.rest.split_once(end).ok_or(missing)?;
        self.rest = rest;
        Ok(taken)
    }

    fn slots(&mut self, count: usize) -> usize {
        self.pattern.slots += count;
        self.pattern.slots - count
    }

    fn inline_options(&mut self) -> Parsed<()> {
        let found = self
            .rest
            .strip_prefix("(?")
            .and_then(|rest| rest.split_once(')'));
        let is_letters =
            |text: &str| !text.is_empty() && text.chars().all(|c| c.is_ascii_alphabetic());
        let Some((letters, rest)) = found.filter(|(letters, _)| is_letters(letters)) else {
            return Ok(());
        };
        self.rest = rest;
        let options = &mut self.pattern.options;
        for (index, letter) in letters.char_indices() {
            match letter {
                _ if letters[..index].contains(letter) => return Err("an option is given twice"),
                'i' => options.ignore_case = true,
                'm' => options.multiline = true,
                's' => options.dot_all = true,
                'x' => options.free_spacing = true,
                'n' if !options.numbered => {}
                _ => return Err("this option is not supported"),
            }
        }
        Ok(())
    }

    fn skip_comments(&mut self) -> Parsed<()> {
        loop {
            let free_spacing = self.pattern.options.free_spacing;
            if free_spacing {
                self.rest = self.rest.trim_start();
            }
            if self.eat("(?#") {
                self.until(')', "a comment has no `)`")?;
            } else if free_spacing && self.eat("#") {
                self.rest = self
                    .rest
                    .trim_start_matches(|c| !super::class::is_newline(c));
            } else {
                return Ok(());
            }
        }
    }

    fn make_optional(&mut self, groups: Range<usize>) {
        self.captures[groups]
            .iter_mut()
            .for_each(|capture| capture.optional = true);
    }

    fn alternatives(&mut self, depth: usize) -> Parsed<Piece> {
        let first_group = self.captures.len();
        let mut choices = vec![self.sequence(depth)?];
        while self.eat("|") {
            choices.push(self.sequence(depth)?);
        }
        if choices.len() > 1 {
            self.make_optional(first_group..self.captures.len());
        }
        let total = choices
            .iter()
            .map(|choice| choice.code.len() + 2)
            .sum::<usize>()
            - 2;
        let mut all = Piece {
            least: usize::MAX,
            ..Piece::default()
        };
        let last = choices.len() - 1;
        for (index, choice) in choices.into_iter().enumerate() {
            all.code
                .extend((index < last).then_some(Instruction::Branch(choice.code.len() + 2)));
            all.code.extend(choice.code);
            all.code
                .extend((index < last).then_some(Instruction::Skip(total - all.code.len())));
            (all.least, all.most) = (all.least.min(choice.least), all.most.max(choice.most));
        }
        Ok(all)
    }

    fn sequence(&mut self, depth: usize) -> Parsed<Piece> {
        let mut all = Piece::default();
        self.skip_comments()?;
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            let first_group = self.captures.len();
            let atom = self.atom(depth)?;
            self.skip_comments()?;
            let piece = self.quantified(atom, first_group)?;
            self.skip_comments()?;
            all.code.extend(piece.code);
            all.least = all.least.saturating_add(piece.least);
            all.most = all.most.saturating_add(piece.most);
        }
        Ok(all)
    }

    fn counts(&mut self) -> Parsed<Option<(usize, usize)>> {
        const MALFORMED: &str = "write a count as `{2}`, `{2,}` or `{2,5}`";
        let simple = [("*", 0, usize::MAX), ("+", 1, usize::MAX), ("?", 0, 1)];
        if let Some((_, least, most)) = simple.into_iter().find(|(mark, ..)| self.eat(mark)) {
            return Ok(Some((least, most)));
        }
        if !self.eat("{") {
            return Ok(None);
        }
        let count = |digits: &str| {
            let count = digits
                .parse()
                .ok()
                .filter(|count| *count <= MAX_COUNT && !digits.starts_with('+'));
            count.ok_or(MALFORMED)
        };
        let counts = self.until('}', MALFORMED)?;
        let (least, most) = match counts.split_once(',').unwrap_or((counts, counts)) {
            (least, "") => (count(least)?, usize::MAX),
            (least, most) => (count(least)?, count(most)?),
        };
        if least <= most {
            Ok(Some((least, most)))
        } else {
            Err(MALFORMED)
        }
    }

    fn quantified(&mut self, atom: Piece, first_group: usize) -> Parsed<Piece> {
        let Some((least, most)) = self.counts()? else {
            return Ok(atom);
        };
        let lazy = self.eat("?");
        if atom.least == 0 {
            return Err("what is repeated must not be able to match nothing");
        }
        if most > 1
            && self.captures[first_group..]
                .iter()
                .any(|capture| capture.optional)
        {
            return Err("what is repeated must not hold an optional capture");
        }
        if least == 0 {
            self.make_optional(first_group..self.captures.len());
        }
        let (slot, length) = (self.slots(1), atom.code.len());
        let head = [
            Instruction::Reset(slot),
            Instruction::Loop {
                slot,
                least,
                most,
                lazy,
                exit: length + 2,
            },
        ];
        Ok(Piece {
            least: atom.least.saturating_mul(least),
            most: atom.most.saturating_mul(most),
            ..atom.wrapped(
                head,
                Instruction::Again {
                    slot,
                    back: length + 1,
                },
            )
        })
    }

    fn atom(&mut self, depth: usize) -> Parsed<Piece> {
        let class = match self.next("the pattern ends too soon")? {
            '(' => return self.group(depth + 1),
            '^' => return Ok(Piece::of(Instruction::Start, 0)),
            '$' => return Ok(Piece::of(Instruction::End, 0)),
            '\\' if self.eat("b") => return Ok(Piece::of(Instruction::WordBoundary(true), 0)),
            '\\' if self.eat("B") => return Ok(Piece::of(Instruction::WordBoundary(false), 0)),
            '\\' if self.rest.starts_with(|c| matches!(c, 'k' | '1'..='9')) => {
                return self.back_reference();
            }
            '\\' => self.escape()?,
            '[' => self.class()?,
            '.' if self.pattern.options.dot_all => Class::Range('\0', char::MAX),
            '.' => Class::Newline.negated_if(true),
            '*' | '+' | '?' | '{' => return Err("a quantifier has nothing to repeat"),
            ']' | '}' => return Err("write `\\]` or `\\}` for a closing bracket"),
            character => Class::single(character),
        };
        Ok(Piece::of(Instruction::Consume(class), 1))
    }

    fn group(&mut self, depth: usize) -> Parsed<Piece> {
        if depth > MAX_NESTING || self.captures.len() >= MAX_GROUPS {
            return Err("there are too many groups");
        }
        let looks = [
            ("?=", false, true),
            ("?!", false, false),
            ("?<=", true, true),
            ("?<!", true, false),
        ];
        if let Some((_, behind, wanted)) = looks.into_iter().find(|(mark, ..)| self.eat(mark)) {
            return self.look(depth, behind, wanted);
        }
        let name = if self.eat("?<") {
            Some(self.group_name()?.into())
        } else if self.eat("?:") {
            return self.closed(depth);
        } else if self.rest.starts_with('?') {
            return Err("this kind of group is not supported");
        } else if self.pattern.options.numbered {
            None
        } else {
            return self.closed(depth);
        };
        let (slot, index) = (self.slots(2), self.captures.len());
        self.pattern.groups.push(Group { name, slot });
        self.captures.push(Capture::default());
        let inner = self.closed(depth)?;
        self.captures[index].lengths = Some((inner.least, inner.most));
        Ok(inner.wrapped([Instruction::Mark(slot)], Instruction::Mark(slot + 1)))
    }

    fn closed(&mut self, depth: usize) -> Parsed<Piece> {
        let inner = self.alternatives(depth)?;
        if self.eat(")") {
            Ok(inner)
        } else {
            Err("a `(` has no `)`")
        }
    }

    fn group_name(&mut self) -> Parsed<&'a str> {
        let name = self.until('>', "a group's name has no `>`")?;
        let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
            && name.chars().count() <= MAX_NAME;
        match self.named(name) {
            _ if self.pattern.options.numbered => {
                Err("groups have no names under `NumberedSubMatches`")
            }
            Some(_) => Err("two groups have the same name"),
            None if is_name => Ok(name),
            None => Err("a group's name is made of letters, digits and `_`"),
        }
    }

    fn named(&self, name: &str) -> Option<usize> {
        self.pattern
            .groups
            .iter()
            .position(|group| group.name.as_deref() == Some(name))
    }

    fn look(&mut self, depth: usize, behind: bool, wanted: bool) -> Parsed<Piece> {
        let first_group = self.captures.len();
        let inner = self.closed(depth)?;
        if behind && (inner.most > MAX_LOOK_BEHIND || self.captures.len() > first_group) {
            return Err("a look-behind matches at most 250 characters, and captures none");
        }
        if !wanted {
            self.make_optional(first_group..self.captures.len());
        }
        let behind = behind.then_some((inner.least, inner.most));
        let look = Instruction::Look {
            behind,
            wanted,
            exit: inner.code.len() + 2,
        };
        Ok(Piece {
            code: inner.wrapped([look], Instruction::Done).code,
            ..Piece::default()
        })
    }

    fn back_reference(&mut self) -> Parsed<Piece> {
        let index = if self.eat("k<") {
            let name = self.until('>', "a group's name has no `>`")?;
            self.named(name)
        } else {
            let rest = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
            let number = self.rest[..self.rest.len() - rest.len()]
                .parse::<usize>()
                .ok();
            self.rest = rest;
            number
                .filter(|_| self.pattern.options.numbered)
                .map(|number| number - 1)
        };
        match index.and_then(|index| self.captures.get(index).zip(self.pattern.groups.get(index))) {
            Some((
                &Capture {
                    lengths: Some((least, most)),
                    optional: false,
                },
                group,
            )) => Ok(Piece {
                code: vec![Instruction::Repeat(group.slot)],
                least,
                most,
            }),
            _ => Err("a back reference needs an earlier group that always matches"),
        }
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> Parsed<Class> {
        let letter = self.next("the pattern ends with a backslash")?;
        let class = match letter {
            'd' | 'D' => Class::Category("Nd"),
            'w' | 'W' => Class::Word,
            's' | 'S' => Class::Space,
            'p' | 'P' if self.eat("{") => {
                Class::category(self.until('}', "a category has no `}`")?)
                    .ok_or("unknown Unicode category")?
            }
            'n' => Class::single('\n'),
            'r' => Class::single('\r'),
            't' => Class::single('\t'),
            'f' => Class::single('\x0c'),
            'x' | 'u' => Class::single(
                self.code_point(letter)
                    .ok_or("this is not a character's code")?,
            ),
            _ if "^$\\.*+?()[]{}|/-# ".contains(letter) => Class::single(letter),
            _ => return Err("this escape is not supported"),
        };
        Ok(class.negated_if(letter.is_ascii_uppercase()))
    }

    fn hex(&mut self, length: usize) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        u32::from_str_radix(digits, 16)
            .ok()
            .filter(|_| !digits.starts_with('+'))
    }

    fn code_point(&mut self, letter: char) -> Option<char> {
        if letter == 'u' && self.eat("{") {
            let code = self.hex(self.rest.find('}').filter(|length| *length <= 8)?)?;
            return self.eat("}").then(|| char::from_u32(code))?;
        }
        let first = self.hex(if letter == 'x' { 2 } else { 4 })?;
        char::from_u32(first).or_else(|| {
            let second = self.eat("\\u").then(|| self.hex(4))??;
            char::decode_utf16([first as u16, second as u16])
                .next()?
                .ok()
        })
    }

    fn class(&mut self) -> Parsed<Class> {
        let negated = self.eat("^");
        let mut parts = Vec::new();
        while parts.is_empty() || !self.eat("]") {
            let mut part = self.class_member()?;
            if self.eat("-") {
                part = match (part, self.class_member()?) {
                    (Class::Range(low, _), Class::Range(high, _)) if low <= high => {
                        Class::Range(low, high)
                    }
                    _ => return Err("a range goes from one character to a later one"),
                };
            }
            match part {
                Class::Not(_) if negated => {
                    return Err("a negated class cannot hold a negated escape");
                }
                Class::Range(_, '\u{10000}'..) => {
                    return Err("a class cannot hold a character past U+FFFF");
                }
                _ => parts.push(part),
            }
        }
        Ok(Class::AnyOf(parts).negated_if(negated))
    }

    fn class_member(&mut self) -> Parsed<Class> {
        match self.next("a `[` has no `]`")? {
            '\\' => self.escape(),
            '[' | ']' | '{' | '}' | '(' | ')' | '-' | '^' | '|' => {
                Err("in a class, put a backslash before a bracket, `-`, `^` or `|`")
            }
            mark if mark.is_ascii_punctuation() && self.rest.starts_with(mark) => {
                Err("a class cannot hold the same punctuation twice in a row")
            }
            character => Ok(Class::single(character)),
        }
    }
}
