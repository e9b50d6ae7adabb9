//! Actions that change variables.

use baton_fx::Name;

use super::{Fields, Reader};
use crate::yaml::{Data, Node};
use crate::{Expr, Op, Path, TableEdit, TableOperation, ValueType, WriteKind, namespace};

const TYPE_WORDS: [&str; 18] = [
    "string", "text", "number", "integer", "int", "float", "decimal", "boolean", "bool", "object",
    "record", "array", "table", "list", "Date", "DateTime", "Time", "Any",
];

impl Reader<'_> {
    pub(super) fn assignment(&mut self, fields: &Fields) -> (Path, Expr) {
        let value = self.value(fields, "value");
        (self.required_path(fields, "variable"), value)
    }

    pub(super) fn set_many(&mut self, fields: &Fields) -> Op {
        let Some(by_path) = fields.get("assignments").and_then(Node::map) else {
            return Op::Set(
                self.rows(fields, "assignments")
                    .iter()
                    .map(|row| self.assignment(row))
                    .collect(),
            );
        };
        let assignment = |entry: &crate::yaml::Entry| {
            let key = Node {
                span: entry.key_span,
                data: Data::Scalar {
                    text: entry.key.clone(),
                    plain: false,
                },
            };
            let value = self.expr(&entry.value);
            Some((self.path_written(&key, "variables", WriteKind::Set)?, value))
        };
        Op::Set(by_path.iter().filter_map(assignment).collect())
    }

    pub(super) fn set_text(&mut self, fields: &Fields) -> Op {
        let text = fields
            .get("text")
            .map_or(Expr::literal(""), |node| self.template(node, "text"));
        Op::Set(vec![(self.required_path(fields, "variable"), text)])
    }

    pub(super) fn clear(&mut self, fields: &Fields) -> Op {
        match (self.word(fields, "variables"), fields.get("variables")) {
            (Some("AllGlobalVariables"), _) => self.clear_namespace(fields, namespace::GLOBAL),
            (Some(word @ ("ConversationHistory" | "UserScopedVariables")), Some(node)) => {
                self.problems
                    .note(node.span, format!("clearing `{word}` does nothing"));
                Op::Nothing
            }
            _ => self.clear_namespace(fields, namespace::LOCAL),
        }
    }

    fn clear_namespace(&mut self, fields: &Fields, namespace: &str) -> Op {
        let span = fields.get("kind").unwrap_or(fields.node).span;
        Op::Clear(self.write(Path::whole(namespace), span, WriteKind::Clear))
    }

    pub(super) fn parse_value(&mut self, fields: &Fields) -> Op {
        let into = fields
            .get("valueType")
            .map_or(ValueType::Same, |node| self.value_type(node));
        let value = match into {
            ValueType::Text => self.text_value(fields, "value").unwrap_or_default(),
            _ => self.value(fields, "value"),
        };
        Op::Parse {
            variable: self.required_path(fields, "variable"),
            value,
            into,
        }
    }

    fn value_type(&mut self, node: &Node) -> ValueType {
        let name = node.get("kind").or(node.get("type")).unwrap_or(node);
        if name.map().is_some() && !std::ptr::eq(name, node) {
            return self.value_type(name);
        }
        let properties = node.get("properties").map(|properties| {
            let entries = self.entries(Some(properties), "properties");
            entries
                .iter()
                .map(|entry| (entry.key.clone(), self.value_type(&entry.value)))
                .collect()
        });
        match self.word_among(name, "valueType", &TYPE_WORDS) {
            Some("string" | "text") => ValueType::Text,
            Some("number" | "integer" | "int" | "float" | "decimal") => ValueType::Number,
            Some("boolean" | "bool") => ValueType::Boolean,
            Some("object" | "record") => ValueType::Record(properties),
            Some("array" | "table" | "list") => ValueType::Table(properties),
            Some("Date") => ValueType::Date,
            Some("DateTime") => ValueType::DateTime,
            Some("Time") => ValueType::Time,
            _ => ValueType::AnyJson,
        }
    }

    pub(super) fn edit_table(&mut self, fields: &Fields) -> Op {
        let operation = self.table_operation(fields);
        let mut item = self.optional_value(fields, "item");
        let mut key = self.text(fields, "key").map(Name::from);
        if item.is_none() {
            item = self.optional_value(fields, "row.value");
            if let Some(column) = self.text(fields, "row.key").map(Name::from) {
                item = Some(Expr::Record(vec![(
                    column.clone(),
                    item.unwrap_or_default(),
                )]));
                key = Some(column);
            }
        }
        let index = self.optional_value(fields, "index");
        let missing = match operation {
            TableOperation::Update if key.is_none() && index.is_none() => {
                Some("`index` or `key`, to say which row")
            }
            TableOperation::AddOrUpdate if key.is_none() => Some("`key`, to say which row"),
            TableOperation::Remove if item.is_none() && index.is_none() => {
                Some("`item` or `index`, to say which row")
            }
            _ => None,
        };
        if let (Some(missing), Some(node)) = (missing, fields.get("operation")) {
            self.problems.error(
                node.span,
                format!("`{}` needs {missing}", node.text().unwrap_or("")),
            );
        }
        if let (TableOperation::Add, None, Some(node)) = (operation, &item, fields.get("operation"))
        {
            (self.problems).note(node.span, "with no `item`, an empty row is added");
        }
        let kind = match operation {
            TableOperation::Add if index.is_none() => WriteKind::AppendRow,
            TableOperation::Clear => WriteKind::Set,
            _ => WriteKind::EditRows,
        };
        let table = self.table(fields, "table", kind);
        let result = self.path(fields, "resultVariable");
        Op::EditTable(Box::new(TableEdit {
            table,
            operation,
            item,
            key,
            index,
            result,
        }))
    }

    fn table(&mut self, fields: &Fields, key: &str, kind: WriteKind) -> Path {
        fields
            .get(key)
            .and_then(|node| self.path_written(node, key, kind))
            .unwrap_or_else(|| Path::local(key))
    }

    fn table_operation(&mut self, fields: &Fields) -> TableOperation {
        let written = fields
            .get("operation")
            .and_then(Node::text)
            .unwrap_or("")
            .to_ascii_lowercase();
        // .NET spells `add` as `AddItemOperation`, and so on.
        let word = match written
            .trim_end_matches("itemoperation")
            .trim_end_matches("itemsoperation")
        {
            word if word.len() < written.len() => word.to_owned(),
            _ => self
                .word(fields, "operation")
                .unwrap_or("add")
                .to_ascii_lowercase(),
        };
        match word.as_str() {
            "remove" => TableOperation::Remove,
            "update" | "set" => TableOperation::Update,
            "addorupdate" => TableOperation::AddOrUpdate,
            "clear" => TableOperation::Clear,
            "takefirst" => TableOperation::TakeFirst,
            "takelast" => TableOperation::TakeLast,
            "add" | "insert" => TableOperation::Add,
            _ => {
                self.word(fields, "operation");
                TableOperation::Add
            }
        }
    }

    pub(super) fn append_value(&mut self, fields: &Fields) -> Op {
        Op::EditTable(Box::new(TableEdit {
            item: self.optional_value(fields, "value"),
            table: self.table(fields, "path", WriteKind::AppendRow),
            operation: TableOperation::Add,
            key: None,
            index: None,
            result: None,
        }))
    }
}
