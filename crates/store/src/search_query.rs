//! A filter's words and step as terms, and as a query of either database's index.

use crate::RunFilter;
use crate::search_index::{scope_terms, status_term, workflow_term};
use crate::terms::{self, Reached};
use crate::visibility::Scope;

pub(crate) struct Term {
    /// The column of `summaries` that holds it.
    pub column: &'static str,
    /// Any one of them will do.
    pub spellings: Vec<String>,
    pub is_prefix: bool,
}

impl Term {
    fn exact(column: &'static str, text: String) -> Self {
        Self {
            column,
            spellings: vec![text],
            is_prefix: false,
        }
    }
}

/// A query of an index, with its own words for "and" and "or". No term holds a quote.
fn index_query(terms: &[Term], [and, or]: [&str; 2], quoted: fn(&str, bool) -> String) -> String {
    let either = |term: &Term| {
        let spellings = term
            .spellings
            .iter()
            .map(|text| quoted(text, term.is_prefix));
        format!("({})", spellings.collect::<Vec<_>>().join(or))
    };
    terms.iter().map(either).collect::<Vec<_>>().join(and)
}

impl RunFilter {
    pub(crate) fn terms(&self) -> Vec<Term> {
        let mut terms = Vec::new();
        for word in terms::words(&self.search) {
            let in_errors = self.searches_errors.then(|| terms::of_an_error(&word));
            let mut term = Term::exact("words", word);
            term.spellings.extend(in_errors);
            terms.push(term);
        }
        // One letter starts too many words.
        if let Some(last) = terms.last_mut() {
            last.is_prefix = last.spellings[0].chars().count() > 1;
        }
        let step = self.step.clone().map(|step| Reached { step, lane: None });
        terms.extend(step.map(|step| Term::exact("steps", step.term())));
        terms
    }

    /// It may fit more runs than the terms do, as PostgreSQL's index has only a long term's start.
    pub(crate) fn postgres_query(&self) -> String {
        let quoted =
            |text: &str, is_prefix| format!("'{text:.200}'{}", if is_prefix { ":*" } else { "" });
        index_query(&self.terms(), [" & ", " | "], quoted)
    }

    pub(crate) fn sqlite_query(&self, scope: Scope<'_>) -> String {
        let facts = (self.workflow.as_deref().map(workflow_term).into_iter())
            .chain(self.status.map(status_term))
            .chain(scope_terms(scope));
        let mut terms = self.terms();
        terms.extend(facts.map(|fact| Term::exact("", fact)));
        let quoted =
            |text: &str, is_prefix| format!("\"{text}\"{}", if is_prefix { "*" } else { "" });
        index_query(&terms, [" AND ", " OR "], quoted)
    }
}
