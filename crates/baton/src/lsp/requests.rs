//! Each request, answered by `baton_ide`.

use baton_api::Span;
use baton_ide::{Definition, Ide, LineIndex, Suggestion, SuggestionKind, quick_fixes};
use lsp_server::{ErrorCode, ResponseError};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::protocol::{self, Position, Range, plain_text, range, text_edit};
use super::workspace::{OpenFile, Workspace};

const WHOLE_TEXTS: u8 = 1;

type Answer<T = Value> = Result<T, ResponseError>;

pub fn capabilities() -> Value {
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": {"openClose": true, "change": WHOLE_TEXTS, "save": true},
        "completionProvider": {"triggerCharacters": [".", "=", "{", "\""]},
        "signatureHelpProvider": {"triggerCharacters": ["(", ","]},
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": {"prepareProvider": true},
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
    })
}

fn failure(code: ErrorCode, message: String) -> ResponseError {
    ResponseError {
        code: code as i32,
        message,
        data: None,
    }
}

fn parameter<T: DeserializeOwned>(params: &Value, pointer: &str) -> Answer<T> {
    T::deserialize(params.pointer(pointer).unwrap_or(&Value::Null)).map_err(|error| {
        failure(
            ErrorCode::InvalidParams,
            format!("`{pointer}` is not valid: {error}"),
        )
    })
}

pub fn answer(workspace: &Workspace, method: &str, params: Value) -> Answer {
    let handler: fn(&Request) -> Answer = match method.strip_prefix("textDocument/") {
        Some("completion") => completion,
        Some("signatureHelp") => signature_help,
        Some("hover") => hover,
        Some("definition") => definition,
        Some("references") => references,
        Some("prepareRename") => prepare_rename,
        Some("rename") => rename,
        Some("codeAction") => code_actions,
        _ => {
            return Err(failure(
                ErrorCode::MethodNotFound,
                format!("there is no method `{method}`"),
            ));
        }
    };
    let uri: String = parameter(&params, "/textDocument/uri")?;
    let Some((file, ide)) = workspace.file(&uri) else {
        return Ok(Value::Null);
    };
    let lines = LineIndex::new(ide.draft.text());
    handler(&Request {
        workspace,
        file,
        ide,
        lines,
        uri,
        params,
    })
}

struct Request<'a> {
    workspace: &'a Workspace,
    file: &'a OpenFile,
    ide: Ide<'a>,
    lines: LineIndex<'a>,
    uri: String,
    params: Value,
}

impl Request<'_> {
    fn offset(&self) -> Answer<usize> {
        Ok(parameter::<Position>(&self.params, "/position")?.offset(&self.lines))
    }

    fn location(&self, span: Span) -> Value {
        json!({"uri": self.uri, "range": range(&self.lines, span)})
    }

    fn edit(&self, span: Span, text: &str) -> Value {
        json!({"changes": {&self.uri: [text_edit(&self.lines, span, text)]}})
    }
}

fn completion(request: &Request) -> Answer {
    let found = request.ide.complete(request.offset()?);
    let item = |(place, suggestion): (usize, &Suggestion)| {
        // The protocol's `CompletionItemKind`.
        let kind = match suggestion.kind {
            SuggestionKind::Function => 3,
            SuggestionKind::Field => 5,
            SuggestionKind::Variable | SuggestionKind::BuiltIn => 6,
            SuggestionKind::Key => 10,
            SuggestionKind::Choice => 20,
        };
        json!({
            "label": suggestion.label,
            "kind": kind,
            "detail": suggestion.detail,
            "documentation": plain_text(&suggestion.help),
            "sortText": format!("{place:06}"),
            "filterText": suggestion.text,
            "textEdit": text_edit(&request.lines, found.span, &suggestion.text),
        })
    };
    Ok(found.suggestions.iter().enumerate().map(item).collect())
}

fn signature_help(request: &Request) -> Answer {
    let found = request.ide.signature(request.offset()?);
    Ok(json!(found.map(|function| {
        json!({"signatures": [{"label": function.signature, "documentation": function.summary}]})
    })))
}

fn hover(request: &Request) -> Answer {
    let found = request.ide.hover(request.offset()?);
    Ok(json!(found.map(|hover| {
        json!({"contents": plain_text(&hover.to_string()), "range": range(&request.lines, hover.span)})
    })))
}

fn definition(request: &Request) -> Answer {
    let location = |definition| match definition {
        Definition::Here(span) => Some(request.location(span)),
        Definition::File(id, _) => Some(json!({
            "uri": request.workspace.uri_beside(request.file, &id)?,
            "range": range(&request.lines, Span::default()),
        })),
    };
    Ok(request
        .ide
        .definitions(request.offset()?)
        .into_iter()
        .filter_map(location)
        .collect())
}

fn references(request: &Request) -> Answer {
    let wants_all = request.params["context"]["includeDeclaration"] != false;
    let uses = request.ide.references(request.offset()?);
    let wanted = uses.iter().filter(|found| wants_all || !found.defines);
    Ok(wanted
        .map(|found| request.location(found.name_span))
        .collect())
}

fn prepare_rename(request: &Request) -> Answer {
    let found = request.ide.renamable(request.offset()?);
    Ok(json!(found.map(|(symbol, span)| {
        json!({"range": range(&request.lines, span), "placeholder": symbol.name()})
    })))
}

/// One edit, of the stretch that differs.
fn rename(request: &Request) -> Answer {
    let name: String = parameter(&request.params, "/newName")?;
    let old = request.ide.draft.text();
    let new = (request.ide.rename(request.offset()?, name.trim()))
        .map_err(|refusal| failure(ErrorCode::RequestFailed, refusal))?;
    let (old_lines, new_lines) = (old.split_inclusive('\n'), new.split_inclusive('\n'));
    let same = |(a, b): (&str, &str)| (a == b).then_some(a.len());
    let start: usize = old_lines.zip(new_lines).map_while(same).sum();
    let (old_lines, new_lines) = (
        old[start..].split_inclusive('\n'),
        new[start..].split_inclusive('\n'),
    );
    let tail: usize = old_lines.rev().zip(new_lines.rev()).map_while(same).sum();
    let end = old.len() - tail;
    Ok(request.edit(Span { start, end }, &new[start..new.len() - tail]))
}

fn code_actions(request: &Request) -> Answer {
    let Range { start, end } = parameter(&request.params, "/range")?;
    let [start, end] = [start, end].map(|position| position.offset(&request.lines));
    let actions = quick_fixes(&request.file.diagnostics, Span { start, end }).map(|found| {
        json!({
            "title": found.title,
            "kind": "quickfix",
            "diagnostics": [protocol::diagnostic(&request.lines, found.problem)],
            "edit": request.edit(found.fix.span, &found.fix.text),
        })
    });
    Ok(actions.collect())
}
