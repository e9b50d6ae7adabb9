//! Mentions of other files, and of what the operator provides.

use std::collections::HashSet;

use baton_api::{EntryKind, Span};

use crate::address::origin_of;
use crate::agent::resolved;
use crate::problems::{Problems, quoted};
use crate::{CallClass, CheckContext, Document, FileFacts, Link, Linked, OwnAgent, shown_address};

pub const HTTP_METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
/// The rest of HTTP's, and those of WebDAV and CalDAV.
const RARE_METHODS: [&str; 13] = [
    "TRACE",
    "CONNECT",
    "QUERY",
    "PROPFIND",
    "PROPPATCH",
    "MKCOL",
    "COPY",
    "MOVE",
    "LOCK",
    "UNLOCK",
    "REPORT",
    "SEARCH",
    "MKCALENDAR",
];

pub(super) fn check(document: &Document, check_context: &CheckContext, problems: &mut Problems) {
    let mut checker = Checker {
        document,
        check_context,
        problems,
    };
    checker.switched_off();
    checker.shared_name();
    for link in &document.facts.links {
        checker.problems.action = link.action;
        checker.link(link);
    }
}

struct Checker<'a> {
    document: &'a Document,
    check_context: &'a CheckContext,
    problems: &'a mut Problems,
}

impl Checker<'_> {
    fn switched_off(&mut self) {
        for (index, action) in self
            .document
            .program()
            .into_iter()
            .flat_map(|program| program.each_action())
        {
            if let Some(class) = action
                .kind
                .and_then(|kind| kind.class)
                .filter(|class| !self.allows(*class))
            {
                self.problems.action = Some(index);
                let message = format!(
                    "`{}` is switched off; the server's operator turns it on with {}=true",
                    action.spelling,
                    class.flag()
                );
                self.problems.error(action.kind_span, message);
            }
        }
    }

    fn allows(&self, class: CallClass) -> bool {
        self.check_context.policy.enabled.contains(&class)
    }

    fn shared_name(&mut self) {
        let Document { id, name, .. } = self.document;
        let is_twin = |file: &&FileFacts| {
            file.kind == EntryKind::Prompt && file.name == *name && file.id != *id
        };
        let twins: Vec<&str> = self
            .check_context
            .files
            .called(name)
            .map(|(_, file)| file)
            .filter(is_twin)
            .map(|file| file.id.as_str())
            .collect();
        if self.document.agent().is_some() && !twins.is_empty() {
            let message = format!(
                "the name `{name}` is also that of {}, so workflows must use a file id",
                quoted(twins)
            );
            self.problems.note(Span::default(), message);
        }
    }

    fn link(&mut self, Link { action, span, to }: &Link) {
        let (policy, span) = (&self.check_context.policy, *span);
        // While a step's class is switched off, its flag is the one thing to mend.
        let applies = |class| action.is_none() || policy.enabled.contains(&class);
        match to {
            Linked::Agent(name) => self.agent(name, span),
            Linked::AnyAgent => drop(self.problems.note(
                span,
                "a formula names this agent, so it is checked only when the step runs",
            )),
            Linked::Workflow(name) => self.workflow(name, span),
            Linked::Function(name)
                if applies(CallClass::Function)
                    && name == crate::SEND_EMAIL
                    && !policy.functions.contains(name) =>
            {
                let message = "`send_email` is off until the server's operator sets BATON_SMTP_URL, BATON_MAIL_FROM and BATON_MAIL_ALLOWED_DOMAINS";
                self.problems.error(span, message);
            }
            Linked::Function(name) if applies(CallClass::Function) => {
                self.must_be_among(
                    "function",
                    name,
                    policy.functions.iter().map(String::as_str).collect(),
                    span,
                );
            }
            Linked::McpServer { label, url, tool } if applies(CallClass::Mcp) => {
                match (policy.mcp_server(label, url), tool) {
                    (None, _) => {
                        let known = policy
                            .mcp_servers
                            .iter()
                            .map(|server| server.label.as_str())
                            .collect();
                        let url = &shown_address(url);
                        self.must_be_among(
                            "MCP server",
                            if label.is_empty() { url } else { label },
                            known,
                            span,
                        );
                    }
                    (Some(server), Some(tool))
                        if tool != "tools/list" && !server.tools.contains(tool) =>
                    {
                        let known = quoted(server.tools.iter().map(String::as_str));
                        let message = format!(
                            "the tool `{tool}` of `{}` is unknown or switched off (switched on: {known})",
                            server.label
                        );
                        self.problems.error(span, message);
                    }
                    _ => {}
                }
            }
            Linked::Url(url) if applies(CallClass::Http) => self.url(url, span),
            Linked::Connection(name) if applies(CallClass::Http) => self.connection(name, span),
            Linked::ConnectionUrl { connection, url } if applies(CallClass::Http) => {
                self.connection_url(connection, url, span)
            }
            Linked::HttpMethod(method) if applies(CallClass::Http) => self.method(method, span),
            Linked::Knowledge(name) => self.knowledge(name, span),
            Linked::Model(names) => self.model(names, span),
            Linked::Extension(name) if self.check_context.portable => {
                self.problems.error(
                    span,
                    format!(
                        "`{name}` is an extension of Baton's, which Microsoft's runtimes do not run"
                    ),
                );
            }
            _ => {}
        }
    }

    fn model(&mut self, names: &[String], span: Span) {
        match self.check_context.policy.models.choose(&resolved(names)) {
            Ok(Some(_)) => {}
            Ok(None) if resolved(names).is_empty() => {
                let message = "this formula gives no model's name, so the default model is used";
                (self.problems.note(span, message))
                    .hint("An `Env` value must be set, and named in WORKFLOW_ENV_ALLOWED.");
            }
            Ok(None) => {
                let names = quoted(names.iter().map(String::as_str));
                self.problems.note(
                    span,
                    format!("the model {names} is not configured, so the default model is used"),
                );
            }
            Err(problem) => drop(self.problems.error(span, problem.to_string())),
        }
    }

    fn knowledge(&mut self, name: &str, span: Span) {
        let Some(known) = &self.check_context.policy.knowledge else {
            return;
        };
        let names = || known.iter().map(String::as_str);
        if !names().any(|own| own == name) {
            let nearest = self.problems.nearest(name, names());
            let message = format!(
                "there is no knowledge base `{name}` (known: {})",
                quoted(names())
            );
            (self.problems.error(span, message).instead(nearest)).hint(format!(
                "Make it on the Knowledge page, or put its documents in the folder knowledge/{name}."
            ));
        }
    }

    fn must_be_among(&mut self, what: &str, name: &str, known: Vec<&str>, span: Span) {
        if !known.contains(&name) {
            let nearest = self.problems.nearest(name, known.iter().copied());
            self.problems
                .error(
                    span,
                    format!("there is no {what} `{name}` (known: {})", quoted(known)),
                )
                .instead(nearest);
        }
    }

    fn url(&mut self, url: &str, span: Span) {
        let lower = url.trim().to_lowercase();
        let Some(rest) = lower
            .strip_prefix("https://")
            .or(lower.strip_prefix("http://"))
        else {
            self.problems.error(
                span,
                format!("`{url}` is not an absolute http or https address"),
            );
            return;
        };
        let host = rest
            .split(['/', '?', '#'])
            .next()
            .and_then(|authority| authority.rsplit('@').next())
            .unwrap_or("");
        let usual_port = if lower.starts_with("https") {
            ":443"
        } else {
            ":80"
        };
        let is_host = |allowed: &String| {
            allowed.strip_suffix(usual_port) == Some(host)
                || (host.strip_prefix(allowed.as_str()))
                    .is_some_and(|port| port.is_empty() || port.starts_with(':'))
        };
        if !self.check_context.policy.allowed_hosts.iter().any(is_host) {
            self.problems.note(
                span,
                format!("`{host}` is not in WORKFLOW_HTTP_ALLOWED_HOSTS, so this step will fail"),
            ).hint("A service on a private network goes in WORKFLOW_HTTP_PRIVATE_HOSTS, with its port.");
        }
    }

    fn connection(&mut self, name: &str, span: Span) {
        let known = &self.check_context.policy.connections;
        let names = || known.keys().map(String::as_str);
        let Some(origin) = known.get(name) else {
            let nearest = self.problems.nearest(name, names());
            let message = format!(
                "there is no connection `{name}` (known: {})",
                quoted(names())
            );
            (self.problems.note(span, message).instead(nearest))
                .hint("An admin adds one under Settings, Connections. Until then, a whole address is called without it.");
            return;
        };
        if let Some(origin) = origin {
            self.url(origin, span);
        }
        if self.check_context.portable {
            let message = format!(
                "the connection `{name}` is kept by Baton, so a program that hosts one of Microsoft's runtimes must provide its own"
            );
            self.problems.note(span, message);
        }
    }

    fn connection_url(&mut self, name: &str, url: &str, span: Span) {
        let own = self.check_context.policy.connections.get(name);
        match (origin_of(url), own) {
            (None, _) if self.check_context.portable => {
                let message = "a path with no server is an extension of Baton's, which Microsoft's runtimes do not run";
                self.problems.error(span, message);
            }
            (None, None) => {
                let message = format!(
                    "a path needs its connection's address, and there is no connection `{name}`"
                );
                self.problems.error(span, message);
            }
            (Some(_), None) => self.url(url, span),
            // A name in another script is spelt anew before it is compared, when the step runs.
            (Some(origin), Some(Some(own))) if origin != *own && origin.is_ascii() => {
                let message =
                    format!("the connection `{name}` is only for {own}, and not for {origin}");
                self.problems.error(span, message);
            }
            _ => {}
        }
    }

    /// A service may have methods of its own, so this is only a note.
    fn method(&mut self, written: &str, span: Span) {
        let method = written.trim().to_uppercase();
        if !HTTP_METHODS.contains(&&*method) && !RARE_METHODS.contains(&&*method) {
            let nearest = self.problems.nearest(&method, HTTP_METHODS);
            self.problems
                .note(span, format!("`{written}` is not an HTTP method"))
                .instead(nearest)
                .hint(format!("The usual ones are {}.", quoted(HTTP_METHODS)));
        }
    }

    fn agent(&mut self, name: &str, span: Span) {
        let own = self
            .document
            .program()
            .and_then(|program| program.agents.get(name));
        match own.filter(|_| {
            self.check_context
                .files
                .find(name, EntryKind::Prompt)
                .is_empty()
        }) {
            Some(OwnAgent::Inline(_)) => {}
            Some(OwnAgent::File(id)) => self.file(id, EntryKind::Prompt, span),
            None => self.file(name, EntryKind::Prompt, span),
        }
    }

    fn workflow(&mut self, name: &str, span: Span) {
        let check_context = self.check_context;
        let mut seen = HashSet::new();
        let mut on_path = Vec::new();
        let mut pending = vec![(name, 0)];
        while let Some((reference, depth)) = pending.pop() {
            let Some(file) = check_context
                .files
                .find(reference, EntryKind::Workflow)
                .first()
                .copied()
            else {
                continue;
            };
            on_path.truncate(depth);
            let is_cycle = file.id == self.document.id || on_path.contains(&file.id.as_str());
            on_path.push(file.id.as_str());
            if is_cycle {
                let circle = format!("{} → {}", self.document.id, on_path.join(" → "));
                self.problems.error(
                    span,
                    format!("these workflows invoke each other in a circle: {circle}"),
                );
                return;
            }
            if seen.insert(&file.id) {
                pending.extend(file.invokes.iter().map(|next| (next.as_str(), depth + 1)));
            }
        }
        self.file(name, EntryKind::Workflow, span);
    }

    /// A file that is empty or cannot be read has no kind and no name but that of its file.
    fn problem_of_likely_file(&self, name: &str) -> Option<&str> {
        let letters = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
        let wanted = letters(name);
        let broken = self
            .check_context
            .files
            .iter()
            .filter(|file| file.problem.is_some());
        let mut likely = broken.filter(|file| {
            file.id != self.document.id && (file.id == name || letters(&file.name) == wanted)
        });
        likely.next()?.problem.as_deref()
    }

    fn file(&mut self, name: &str, kind: EntryKind, span: Span) {
        let (what, other_kind, other) = match kind {
            EntryKind::Prompt => (
                "agent",
                EntryKind::Workflow,
                "a workflow, not a Prompt agent",
            ),
            EntryKind::Workflow => ("workflow", EntryKind::Prompt, "an agent, not a workflow"),
        };
        let message = match self.check_context.files.find(name, kind)[..] {
            [FileFacts { problem: None, .. }] => return,
            [
                FileFacts {
                    problem: Some(problem),
                    ..
                },
            ] => format!("the {what} `{name}` has a problem: {problem}"),
            [] if let Some(problem) = self.problem_of_likely_file(name) => {
                format!("the {what} `{name}` has a problem: {problem}")
            }
            [] if !self.check_context.files.find(name, other_kind).is_empty() => {
                format!("`{name}` is {other}")
            }
            [] => {
                let files = self
                    .check_context
                    .files
                    .iter()
                    .filter(|file| file.kind == kind);
                return self.must_be_among(
                    what,
                    name,
                    files.map(|file| file.name.as_str()).collect(),
                    span,
                );
            }
            ref several => {
                let ids = quoted(several.iter().map(|file| file.id.as_str()));
                format!("more than one {what} is named `{name}`; use one of the file ids {ids}")
            }
        };
        self.problems.error(span, message);
    }
}
