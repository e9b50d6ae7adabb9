//! The step that searches a knowledge base, and the agent's tool that does.

use baton_api::{MOST_HITS, USUAL_HITS};

use super::{Fields, Reader};
use crate::yaml::Node;
use crate::{KnowledgeSearch, Linked, Op, ToolGrant};

impl Reader<'_> {
    pub(super) fn search_knowledge(&mut self, fields: &Fields) -> Op {
        let name = fields.get("knowledge").map(|node| self.base_name(node));
        Op::Search(Box::new(KnowledgeSearch {
            knowledge: name.unwrap_or_default(),
            query: self.text_value(fields, "query").unwrap_or_default(),
            limit: self.most_hits(fields.get("limit"), "limit"),
            variable: self.required_path(fields, "variable"),
        }))
    }

    /// Microsoft's format names vector stores, and each is taken as the base of that name.
    pub(crate) fn file_search(&mut self, tool: &Node) -> Vec<ToolGrant> {
        if let Some(own) = tool.get("knowledge") {
            self.link(own.span, Linked::Extension("knowledge"));
        }
        let named = tool.get("knowledge").or(tool.get("vectorStoreIds"));
        let names = named.map(|node| node.list().unwrap_or(std::slice::from_ref(node)));
        let names = names.unwrap_or_default();
        if names.is_empty() {
            let message = "`file_search` needs `knowledge`, the name of a knowledge base";
            self.problems.error(tool.span, message);
        }
        if let Some(filter) = tool
            .get("filters")
            .filter(|node| node.map().is_some_and(|keys| !keys.is_empty()))
        {
            let message = "a search cannot be filtered; put the documents that it may find in a knowledge base of their own";
            self.problems.error(filter.span, message);
        }
        let text = |key| tool.get(key).and_then(Node::text).map(str::to_owned);
        let limit = self.most_hits(tool.get("maximumResultCount"), "maximumResultCount");
        let grant = |node| ToolGrant::Knowledge {
            base: self.base_name(node),
            limit,
            name: text("name"),
            description: text("description"),
        };
        names.iter().map(grant).collect()
    }

    /// No formula may give it, so that whoever runs a workflow cannot choose what it searches.
    fn base_name(&mut self, node: &Node) -> String {
        match node.text().map(str::trim) {
            Some(name) if !name.is_empty() && !name.starts_with('=') => {
                self.link(node.span, Linked::Knowledge(name.to_owned()));
                name.to_owned()
            }
            _ => {
                self.wrong_shape(node, "knowledge", "the name of a knowledge base");
                String::new()
            }
        }
    }

    fn most_hits(&mut self, node: Option<&Node>, key: &str) -> usize {
        let Some(node) = node else {
            return USUAL_HITS;
        };
        let number = node
            .text()
            .and_then(|text| text.trim_start_matches('=').trim().parse().ok());
        (number.filter(|number| (1..=MOST_HITS).contains(number))).unwrap_or_else(|| {
            self.wrong_shape(node, key, &format!("a whole number from 1 to {MOST_HITS}"));
            USUAL_HITS
        })
    }
}
