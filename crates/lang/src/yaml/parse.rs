//! Builds the tree from the parser's events, within the limits.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use baton_api::Span;
use granit_parser::{Event, Parser, ScalarStyle, ScanError};

use super::{Data, Entry, Node, bare_formulas};
use crate::limits;

#[derive(Debug, Clone)]
pub struct YamlError {
    pub message: String,
    pub span: Span,
}

fn error<T>(span: Span, message: impl Into<String>) -> Result<T, YamlError> {
    Err(YamlError {
        message: message.into(),
        span,
    })
}

/// Reads one YAML document. An empty file gives a null node.
pub fn parse(source: &str) -> Result<Node, YamlError> {
    if source.len() > limits::FILE_BYTES {
        return error(
            Span::default(),
            "the file is larger than the limit of 2 MiB",
        );
    }
    let formulas = bare_formulas::bare_formulas(source);
    let as_written = || Builder::new(source, &[]).build(source);
    if formulas.is_empty() {
        return as_written();
    }
    let masked = bare_formulas::mask(source, &formulas);
    Builder::new(source, &formulas)
        .build(&masked)
        .or_else(|error| as_written().map_err(|_| error))
}

/// What a node amounts to once its aliases are expanded.
#[derive(Clone, Copy, Default)]
struct Weight {
    nodes: usize,
    bytes: usize,
}

struct Open {
    start: usize,
    anchor: usize,
    is_map: bool,
    children: Vec<Node>,
    weight_before: Weight,
    height: usize,
}

struct Builder<'a> {
    source: &'a str,
    formulas: &'a [Range<usize>],
    open: Vec<Open>,
    anchors: HashMap<usize, (Node, Weight, usize)>,
    weight: Weight,
    /// Nodes copied to serve anchors. Nested anchors copy the same nodes many times.
    anchored_nodes: usize,
    root: Option<Node>,
}

impl<'a> Builder<'a> {
    fn new(source: &'a str, formulas: &'a [Range<usize>]) -> Self {
        Self {
            source,
            formulas,
            open: Vec::new(),
            anchors: HashMap::new(),
            weight: Weight::default(),
            anchored_nodes: 0,
            root: None,
        }
    }

    fn build(mut self, text: &str) -> Result<Node, YamlError> {
        let body = text.trim_start_matches('\u{feff}');
        let offset = text.len() - body.len();
        for event in Parser::new_from_str(body) {
            let (event, span) = event.map_err(|error| self.explain(&error, offset))?;
            let range = span.byte_range().unwrap_or_default();
            self.take(
                event,
                Span {
                    start: range.start + offset,
                    end: range.end + offset,
                },
            )?;
        }
        let data = Data::Scalar {
            text: "".into(),
            plain: true,
        };
        Ok(self.root.unwrap_or(Node {
            span: Span::default(),
            data,
        }))
    }

    fn take(&mut self, event: Event<'_>, span: Span) -> Result<(), YamlError> {
        let before = self.weight;
        match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let is_text = tag.is_some_and(|tag| tag.core_suffix() == Some("str"));
                let plain = matches!(style, ScalarStyle::Plain { .. }) && !is_text;
                let text = self.unmask(&value, span);
                let is_key = self
                    .open
                    .last()
                    .is_some_and(|o| o.is_map && o.children.len() % 2 == 0);
                self.add_weight(
                    Weight {
                        nodes: usize::from(!is_key),
                        bytes: text.len(),
                    },
                    0,
                    span,
                )?;
                let node = Node {
                    span,
                    data: Data::Scalar { text, plain },
                };
                self.finish(node, anchor_id, before, 0)
            }
            Event::SequenceStart { anchor_id, .. } => self.start(span, anchor_id, false),
            Event::MappingStart { anchor_id, .. } => self.start(span, anchor_id, true),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.close(span),
            Event::Alias { anchor_id, .. } => {
                let Some(&(_, weight, height)) = self.anchors.get(&anchor_id) else {
                    return error(span, "this alias is inside the very thing that it names");
                };
                self.add_weight(weight, height, span)?;
                let node = self.anchors[&anchor_id].0.clone();
                self.finish(node, 0, before, height)
            }
            _ => Ok(()),
        }
    }

    fn unmask(&self, value: &str, span: Span) -> baton_fx::Name {
        match self
            .formulas
            .binary_search_by_key(&span.start, |range| range.start)
        {
            Ok(found) => {
                let formula = &self.source[self.formulas[found].clone()];
                format!("{formula}{}", value.get(formula.len()..).unwrap_or("")).into()
            }
            Err(_) => value.into(),
        }
    }

    fn add_weight(&mut self, added: Weight, height: usize, span: Span) -> Result<(), YamlError> {
        self.weight.nodes += added.nodes;
        self.weight.bytes += added.bytes;
        if self.weight.nodes > limits::YAML_NODES {
            return error(
                span,
                "the file has more than the limit of 100,000 YAML nodes, counting aliases",
            );
        }
        if self.weight.bytes > limits::YAML_TEXT_BYTES {
            return error(
                span,
                "the file's aliases expand to more than the limit of 8 MiB of text",
            );
        }
        if self.open.len() + height > limits::YAML_DEPTH {
            return error(span, too_deep());
        }
        Ok(())
    }

    fn start(&mut self, span: Span, anchor: usize, is_map: bool) -> Result<(), YamlError> {
        let weight_before = self.weight;
        self.add_weight(Weight { nodes: 1, bytes: 0 }, 1, span)?;
        let children = Vec::new();
        self.open.push(Open {
            start: span.start,
            anchor,
            is_map,
            children,
            weight_before,
            height: 0,
        });
        Ok(())
    }

    fn close(&mut self, closer: Span) -> Result<(), YamlError> {
        let Some(open) = self.open.pop() else {
            return Ok(());
        };
        // A block ends with its last value, not at the next token after some comments.
        let in_flow = self
            .source
            .get(closer.start..closer.end)
            .is_some_and(|c| c.starts_with([']', '}']));
        let last = open.children.iter().map(|child| child.span.end).max();
        let end = if in_flow {
            closer.start + 1
        } else {
            last.unwrap_or(closer.start)
        };
        let span = Span {
            start: open.start,
            end: end.max(open.start),
        };
        let data = if open.is_map {
            Data::Map(entries(open.children)?)
        } else {
            Data::List(open.children)
        };
        self.finish(
            Node { span, data },
            open.anchor,
            open.weight_before,
            open.height + 1,
        )
    }

    fn finish(
        &mut self,
        node: Node,
        anchor: usize,
        before: Weight,
        height: usize,
    ) -> Result<(), YamlError> {
        if anchor != 0 {
            let nodes = (self.weight.nodes - before.nodes).max(1);
            self.anchored_nodes += nodes;
            if self.anchored_nodes > 4 * limits::YAML_NODES {
                return error(
                    node.span,
                    "the file's nested anchors pass the limit of 100,000 YAML nodes",
                );
            }
            let weight = Weight {
                nodes,
                bytes: self.weight.bytes - before.bytes,
            };
            self.anchors.insert(anchor, (node.clone(), weight, height));
        }
        match self.open.last_mut() {
            Some(parent) => {
                parent.height = parent.height.max(height);
                parent.children.push(node);
            }
            None if node.is_null() => {}
            None if self.root.is_none() => self.root = Some(node),
            None => {
                let start = Span {
                    start: node.span.start,
                    end: node.span.start,
                };
                return error(
                    start,
                    "a second YAML document starts here; keep one in each file",
                );
            }
        }
        Ok(())
    }

    fn explain(&self, error: &ScanError, offset: usize) -> YamlError {
        let at = error.marker().byte_offset().unwrap_or(0) + offset;
        let mut at = self.source.floor_char_boundary(at);
        let line = &self.source[self.source[..at]
            .rfind(['\n', '\r'])
            .map_or(0, |end| end + 1)..];
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let cause = error.info();
        let message = if indent.contains('\t') {
            "this line is indented with a tab; YAML allows only spaces".to_owned()
        } else if line.starts_with("```") {
            "this line is a Markdown code fence, which is not part of the YAML; remove it"
                .to_owned()
        } else if let Some(space) = self.source.find(":\u{a0}").or(self.source.find("\n\u{a0}")) {
            at = space + 1;
            "this is a no-break space, as copied from a web page; YAML needs a plain one".to_owned()
        } else if cause.contains("recursion") {
            too_deep()
        } else {
            format!("this is not valid YAML: {cause}")
        };
        YamlError {
            message,
            span: Span { start: at, end: at },
        }
    }
}

fn too_deep() -> String {
    format!(
        "the YAML is nested deeper than the limit of {} levels",
        limits::YAML_DEPTH
    )
}

/// Pairs keys with values. A map's own keys win over those that `<<` merges in.
fn entries(children: Vec<Node>) -> Result<Vec<Entry>, YamlError> {
    let (mut entries, mut merged, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    let mut children = children.into_iter();
    while let (Some(key), Some(value)) = (children.next(), children.next()) {
        let Data::Scalar { text, plain } = key.data else {
            return error(
                key.span,
                "a key must be text; if this is a template, put it in quotes",
            );
        };
        match value.data {
            Data::Map(more) if plain && &*text == "<<" => merged.extend(more),
            Data::List(maps) if plain && &*text == "<<" => {
                merged.extend(maps.iter().filter_map(Node::map).flatten().cloned());
            }
            _ if !seen.insert(text.clone()) => {
                return error(
                    key.span,
                    format!("duplicate key `{text}`: it appears twice in this mapping"),
                );
            }
            _ => entries.push(Entry {
                key: text,
                key_span: key.span,
                value,
            }),
        }
    }
    entries.extend(
        merged
            .into_iter()
            .filter(|entry| seen.insert(entry.key.clone())),
    );
    Ok(entries)
}
