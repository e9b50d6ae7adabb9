//! Finds which of a crate's files use which. It reads tokens, so it sees into macros too.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// From the crate's root.
pub type ModulePath = Vec<String>;

#[derive(Default)]
pub struct Modules(BTreeMap<ModulePath, Module>);

#[derive(Default)]
struct Module {
    /// Each path that it names, made absolute. One into another crate looks like one of its own.
    paths: Vec<ModulePath>,
    /// Where each name that it brings in with `use` comes from.
    aliases: BTreeMap<String, ModulePath>,
}

impl Modules {
    /// A folder below a crate's root is read as if it were one, without what it takes from outside.
    pub fn read(folder: &Path) -> Self {
        let mut modules = Self::default();
        modules.read_folder(folder, &[]);
        let is_outside = |path: &ModulePath| {
            let file = |name: &String| folder.with_file_name(format!("{name}.rs"));
            !folder.ends_with("src") && path.first().is_some_and(|name| file(name).exists())
        };
        for module in modules.0.values_mut() {
            module.paths.retain(|path| !is_outside(path));
        }
        modules
    }

    pub fn top(&self) -> impl Iterator<Item = &str> {
        let top = self.0.keys().filter(|path| path.len() == 1);
        top.map(|path| path[0].as_str())
    }

    /// Each module, with each other that defines something that it names.
    pub fn imports(&self) -> BTreeSet<(ModulePath, ModulePath)> {
        let mut imports = BTreeSet::new();
        for (from, module) in &self.0 {
            let homes = module.paths.iter().map(|path| self.home(path.clone()));
            imports.extend(homes.map(|to| (from.clone(), to)));
        }
        imports
    }

    /// Follows re-exports, which would otherwise hide a circle.
    fn home(&self, mut path: ModulePath) -> ModulePath {
        let mut followed = BTreeSet::new();
        loop {
            let is_module = |length: &usize| self.0.contains_key(&path[..*length]);
            let length = (0..=path.len()).rfind(is_module).unwrap_or(0);
            let module = &self.0[&path[..length]];
            let alias = path.get(length).and_then(|name| module.aliases.get(name));
            match alias.filter(|alias| followed.insert(*alias)) {
                Some(alias) => path = alias.clone(),
                None => return path[..length].to_vec(),
            }
        }
    }

    fn read_folder(&mut self, folder: &Path, parent: &[String]) {
        for entry in std::fs::read_dir(folder).unwrap() {
            let file = entry.unwrap().path();
            let name = file.file_stem().unwrap().to_str().unwrap();
            let mut path = parent.to_vec();
            path.extend((!["lib", "mod"].contains(&name)).then(|| name.to_owned()));
            // Programs under `bin` are crates of their own.
            if file.is_dir() && name != "bin" {
                self.read_folder(&file, &path);
            } else if file.extension().is_some_and(|extension| extension == "rs") {
                let tokens = std::fs::read_to_string(&file).unwrap().parse().unwrap();
                self.0.entry(path.clone()).or_default().scan(tokens, &path);
            }
        }
    }
}

impl Module {
    fn scan(&mut self, tokens: TokenStream, scope: &[String]) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let mut rest = &tokens[..];
        while let [first, after @ ..] = rest {
            rest = match (first, after) {
                (TokenTree::Ident(word), [name, TokenTree::Group(body), after @ ..])
                    if word == "mod" =>
                {
                    self.scan(body.stream(), &[scope, &[name.to_string()]].concat());
                    after
                }
                (TokenTree::Ident(word), _) if word == "use" => {
                    self.read_path(after, scope.to_vec(), true)
                }
                (TokenTree::Ident(word), [next, ..])
                    if is(next, ':') && (word == "crate" || word == "super") =>
                {
                    self.read_path(rest, scope.to_vec(), false)
                }
                (TokenTree::Group(group), _) => {
                    self.scan(group.stream(), scope);
                    after
                }
                _ => after,
            };
        }
    }

    /// Reads a path, or a tree of them, and gives the tokens that follow it.
    fn read_path<'a>(
        &mut self,
        mut tokens: &'a [TokenTree],
        mut path: ModulePath,
        is_use: bool,
    ) -> &'a [TokenTree] {
        while let [TokenTree::Ident(name), after @ ..] = tokens {
            match name.to_string().as_str() {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                "self" => {}
                name => path.push(name.to_owned()),
            }
            match after {
                [a, b, after @ ..] if is(a, ':') && is(b, ':') => tokens = after,
                _ => {
                    let alias = match after {
                        [TokenTree::Ident(word), alias, ..] if word == "as" => {
                            Some(alias.to_string())
                        }
                        _ => path.last().cloned(),
                    };
                    self.aliases
                        .extend(alias.filter(|_| is_use).map(|alias| (alias, path.clone())));
                    self.paths.push(path);
                    return after;
                }
            }
        }
        match tokens {
            [TokenTree::Group(group), after @ ..] if group.delimiter() == Delimiter::Brace => {
                let inner: Vec<TokenTree> = group.stream().into_iter().collect();
                for branch in inner
                    .split(|token| is(token, ','))
                    .filter(|branch| !branch.is_empty())
                {
                    self.read_path(branch, path.clone(), is_use);
                }
                after
            }
            _ => {
                self.paths.push(path);
                tokens
            }
        }
    }
}

fn is(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}
