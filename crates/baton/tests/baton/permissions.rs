//! Who may call each route. A route with no row here fails the test.

use std::collections::BTreeSet;

use reqwest::Method;
use serde_json::{Value, json};

use crate::chats::{new_chat, say};
use crate::harness::Site;
use crate::team::{PASSWORD, add, email, new_key, on_both_databases};
use Needs::*;

const ASK: &str =
    "webhook: {}\nactions: [{kind: Question, id: ask, question: Well?, variable: answer}]";

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
enum Needs {
    Nothing,
    /// A key that is limited to some workflows will do.
    AnyKey,
    Member,
    Author,
    Admin,
}

/// The operation, what it needs, and its status for somebody who has that. `{id}` stands for
/// something of the caller's own, and [`body_of`] gives the body.
#[rustfmt::skip]
const ROUTES: &[(&str, Needs, u16)] = &[
    ("POST /api/session", Nothing, 200),
    ("GET /api/me", Member, 200),
    ("PUT /api/me/password", Member, 204),
    ("GET /api/keys", Member, 200),
    ("POST /api/keys", Member, 201),
    ("DELETE /api/keys/{id}", Member, 204),
    ("GET /api/users", Admin, 200),
    ("POST /api/users", Admin, 201),
    ("PATCH /api/users/{id}", Admin, 200),
    ("POST /api/users/{id}/invitation", Admin, 201),
    ("GET /api/audit", Admin, 200),

    ("GET /api/chats", Member, 200),
    ("POST /api/chats", Member, 201),
    ("GET /api/chats/{id}", Member, 200),
    ("DELETE /api/chats/{id}", Member, 204),
    ("POST /api/chats/{id}/messages", Member, 201),
    ("PUT /api/chats/{id}/target", Member, 200),
    ("PUT /api/chats/{id}/title", Member, 200),
    ("GET /api/stream", Member, 200),
    ("GET /api/inbox", Member, 200),
    ("GET /api/runs/{id}/questions/{key}", Member, 200),
    ("GET /api/mail", Admin, 200),

    ("POST /api/runs", AnyKey, 201),
    ("GET /api/runs/{id}", AnyKey, 200),
    ("GET /api/runs/{id}/events", AnyKey, 200),
    ("GET /api/runs/{id}/view", AnyKey, 200),
    ("GET /api/runs/{id}/outputs", AnyKey, 200),
    // The body is no form, and the run has no such file. `uploads.rs` has who gets one that it has.
    ("POST /api/uploads", AnyKey, 422),
    ("GET /api/runs/{id}/files/{file}", AnyKey, 404),
    ("GET /api/runs/{id}/questions/{key}/files/{file}", Member, 404),
    ("GET /api/runs", Member, 200),
    ("GET /api/runs.csv", Member, 200),
    ("GET /api/run-paths", Member, 200),
    ("GET /api/runs/{id}/neighbours", Member, 200),
    ("POST /api/runs/{id}/answer", Member, 204),
    ("POST /api/runs/{id}/cancel", Member, 204),
    ("POST /api/runs/{id}/again", Member, 201),
    ("DELETE /api/runs/{id}", Member, 204),
    ("PUT /api/runs/{id}/share", Member, 204),
    ("DELETE /api/runs/{id}/share", Member, 204),
    ("GET /api/runs/{id}/log", Author, 200),
    ("GET /api/runs/{id}/source", Author, 200),
    ("GET /api/runs/{id}/steps/{index}", Author, 200),
    ("GET /api/runs/{id}/variables", Author, 200),
    ("POST /api/runs/{id}/preview", Author, 200),
    ("POST /api/runs/{id}/test", Author, 201),
    // Its chat is busy with it, and it is no test run.
    ("POST /api/runs/{id}/rerun", Author, 409),
    ("PUT /api/runs/{id}/breakpoints", Author, 422),
    ("POST /api/test-runs", Author, 201),

    ("GET /api/library", Member, 200),
    ("GET /api/graphs/{id}", Member, 200),
    ("PUT /api/active-agent", Author, 204),
    ("GET /api/surroundings", Author, 200),
    ("POST /api/files", Author, 201),
    ("GET /api/files/{id}", Author, 200),
    ("PUT /api/files/{id}", Author, 200),
    ("DELETE /api/files/{id}", Author, 204),
    ("GET /api/versions", Author, 200),
    ("GET /api/versions/{number}", Author, 200),
    ("GET /api/examples", Author, 200),
    ("POST /api/agent-form", Author, 200),
    ("POST /api/copies", Author, 201),
    ("GET /api/archives/{id}", Author, 200),
    ("POST /api/tests", Author, 200),
    ("GET /api/triggers", Author, 200),
    ("GET /api/schedule-times", Author, 200),
    ("POST /api/hook-secrets", Author, 201),
    ("PUT /api/failure-mail", Author, 204),
    // No role stands in for its secret.
    ("POST /hooks/{id}", Nothing, 401),
    // These two bodies are no archive, and no description.
    ("POST /api/archives", Author, 422),
    ("POST /api/drafts", Author, 422),

    ("GET /api/knowledge", Author, 200),
    ("PUT /api/knowledge/{name}", Author, 204),
    ("GET /api/knowledge/{name}", Author, 200),
    ("DELETE /api/knowledge/{name}", Author, 204),
    ("GET /api/knowledge/{name}/search", Author, 200),
    ("GET /api/knowledge/{name}/documents", Author, 200),
    ("DELETE /api/knowledge/{name}/documents", Author, 204),
    // The body is no form.
    ("POST /api/knowledge/{name}/documents", Author, 422),

    ("GET /api/tools", Author, 200),
    // There is no such MCP server.
    ("PUT /api/tools", Admin, 422),
    ("GET /api/models", Admin, 200),
    ("PUT /api/models", Admin, 200),
    ("POST /api/models/test", Admin, 200),
    ("GET /api/connections", Admin, 200),
    ("POST /api/connections", Admin, 201),
    ("PUT /api/connections/{name}", Admin, 200),
    ("DELETE /api/connections/{name}", Admin, 204),

    ("POST /api/releases", Author, 201),
    ("GET /api/releases", Author, 200),
    ("GET /api/releases/files", Author, 200),
    ("PUT /api/releases/current", Author, 204),
    ("DELETE /api/releases/current", Author, 204),
    ("GET /api/evaluation-files/{id}", Author, 200),
    ("PUT /api/evaluation-files/{id}", Author, 200),
    ("GET /api/evaluations", Author, 200),
    // There is no such workflow or evaluation, and these bodies have no cases.
    ("POST /api/evaluations", Author, 404),
    ("GET /api/evaluations/{id}", Author, 404),
    ("POST /api/evaluations/{id}/stop", Author, 404),
    ("DELETE /api/evaluations/{id}", Author, 404),
    ("POST /api/case-tables", Author, 422),
    ("POST /api/case-tables/from-runs", Author, 422),
    ("GET /api/costs", Author, 200),

    ("GET /v1/models", AnyKey, 200),
    ("GET /v1/models/{id}", AnyKey, 200),
    // These two call the active agent. `endpoints.rs` has who may call a workflow.
    ("POST /v1/chat/completions", Member, 200),
    ("POST /v1/responses", Member, 200),
    ("POST /mcp", AnyKey, 200),

    // It is last, as it ends the callers' sessions.
    ("DELETE /api/session", Member, 204),
];

/// These are not in the description.
const OTHER_ROUTES: &[(&str, Needs, u16)] = &[
    ("GET /healthz", Nothing, 200),
    ("GET /sign-in", Nothing, 200),
    ("GET /api/openapi.json", AnyKey, 200),
    ("GET /api/schema.json", AnyKey, 200),
    ("GET /metrics", Admin, 200),
];

fn body_of(operation: &str, site: &Site) -> Value {
    let unique = format!("n{}", fastrand::u64(..));
    match operation {
        "POST /api/session" => json!({"email": email("member"), "password": PASSWORD}),
        "PUT /api/me/password" => json!({"current": PASSWORD, "password": PASSWORD}),
        "POST /api/keys" | "POST /api/runs/{id}/test" | "PATCH /api/users/{id}" => {
            json!({"name": unique})
        }
        "POST /api/users" => json!({"email": email(&unique), "role": "member"}),
        "POST /api/chats/{id}/messages" => json!({"text": "hello"}),
        "PUT /api/chats/{id}/title" => json!({"title": "Mine"}),
        "POST /api/runs" | "POST /api/tests" | "POST /api/hook-secrets" | "POST /api/releases" => {
            json!({"workflow": "ask"})
        }
        "POST /api/runs/{id}/answer" => json!({"key": "1", "text": "yes"}),
        "POST /api/runs/{id}/preview" => json!({"step": 0, "formula": "1"}),
        "POST /api/runs/{id}/rerun" => json!({"step": 0}),
        "PUT /api/runs/{id}/breakpoints" => json!({"steps": []}),
        "POST /api/test-runs" => json!({"workflow": "ask", "text": ASK}),
        "PUT /api/failure-mail" => json!({"workflow": "ask", "wanted": true}),
        "PUT /api/active-agent" => json!({"id": "CORE"}),
        "POST /api/files" => json!({"name": unique, "text": ASK}),
        "PUT /api/files/{id}" => json!({"text": ASK}),
        "POST /api/agent-form" => json!({"id": "helper", "text": "instructions: Help."}),
        "POST /api/copies" => json!({"id": "helper"}),
        "POST /api/drafts" => json!({"description": ""}),
        "PUT /api/tools" => json!({"server": "none", "tools": []}),
        "PUT /api/models" => json!({"models": []}),
        "POST /api/models/test" => json!({"base_url": site.model.url, "model": "m"}),
        "POST /api/connections" | "PUT /api/connections/{name}" => connection(),
        "POST /v1/chat/completions" => json!({"messages": [{"role": "user", "content": "hi"}]}),
        "POST /v1/responses" => json!({"input": "hi"}),
        "POST /mcp" => json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}),
        "PUT /api/releases/current" => json!({"workflow": "ask", "number": 1}),
        "PUT /api/evaluation-files/{id}" => json!({"text": "cases: []"}),
        "POST /api/evaluations" => json!({"workflow": "none"}),
        "POST /api/case-tables/from-runs" => json!({"workflow": "ask", "runs": []}),
        _ => json!({}),
    }
}

fn connection() -> Value {
    json!({"name": "billing", "base_url": "https://billing.test", "secret": "hush-hush",
        "auth": {"type": "basic", "username": "baton"}})
}

struct Caller<'a> {
    name: &'a str,
    site: &'a Site,
    has: Needs,
    /// The one whose chat, run or key they aim at, if it is not their own.
    aims_at: Option<&'a Site>,
}

/// The path, with something new in place of `{id}`.
async fn filled_in(
    method: &str,
    path: &str,
    caller: &Caller<'_>,
    admin: &Site,
    member: &Site,
) -> String {
    if path == "/api/connections/{name}" {
        assert_eq!(admin.post("/api/connections", connection()).await.0, 201);
        return path.replace("{name}", "billing");
    }
    if path.starts_with("/api/knowledge/") {
        crate::knowledge::write(admin, "notes/a.txt", "A note.");
        return path.replace("{name}", "notes") + "?source=a.txt&query=note";
    }
    if ["/api/releases", "/api/case-tables"]
        .iter()
        .any(|start| path.starts_with(start))
        || path == "/api/evaluations"
    {
        return format!("{path}?workflow=ask&name=cases.csv");
    }
    let Some((start, rest)) = path.split_once("/{id}") else {
        return path
            .replace("{number}", "1")
            .replace("triggers", "triggers?workflow=ask")
            .replace("schedule-times", "schedule-times?cron=@daily")
            .replace("run-paths", "run-paths?workflow=ask");
    };
    let owner = (caller.aims_at).unwrap_or(if caller.has >= Member {
        caller.site
    } else {
        member
    });
    let unique = format!("n{}", fastrand::u64(..));
    let own = match start {
        "/api/chats" => new_chat(owner, Some("ask")).await,
        "/api/runs" => {
            let (owner, run) = match (caller.has, caller.aims_at) {
                (AnyKey, None) => (caller.site, caller.site.run("ask", "").await),
                _ => (
                    owner,
                    say(owner, &new_chat(owner, Some("ask")).await, "hello").await,
                ),
            };
            owner.at_rest(&run).await;
            run
        }
        "/api/keys" => new_key(owner, json!({"name": "spare"})).await.0,
        "/api/users" => {
            let user = json!({"email": email(&unique), "role": "member"});
            format!(
                "{start}/{}",
                admin.post(start, user).await.1["id"].as_str().unwrap()
            )
        }
        "/api/files" if method != "GET" => {
            if method == "DELETE" {
                std::fs::write(admin.path(&format!("agents/{unique}.yaml")), ASK).unwrap();
            }
            format!("{start}/{unique}")
        }
        "/v1/models" => format!("{start}/workflow/ask"),
        _ => format!("{start}/ask"),
    };
    own + &rest
        .replace("{index}", "0")
        .replace("{key}", "1")
        .replace("{file}", "none")
}

fn expected(operation: &str, needs: Needs, allowed: u16, caller: &Caller<'_>) -> u16 {
    let names = |resource: &str| operation.contains(&format!("/api/{resource}/{{id}}"));
    let is_of_another = caller.aims_at.is_some()
        && (names("runs")
            || caller.has >= Member && (names("chats") || names("keys") && caller.has < Admin));
    match caller.has {
        _ if needs == Nothing => allowed,
        Nothing => 401,
        _ if is_of_another => 404,
        has if has < needs => 403,
        _ => allowed,
    }
}

async fn each_route_lets_in_only_those_whom_it_should(database: &str) {
    let files = [("ask", ASK), ("helper", "instructions: Help.")];
    let site = Site::with(&files, &[("DATABASE_URL", database)]).await;
    let description = site.get("/api/openapi.json").await;
    let described: BTreeSet<_> = (description["paths"].as_object().unwrap().iter())
        .flat_map(|(path, methods)| {
            let methods = methods.as_object().unwrap().keys();
            methods.map(move |method| format!("{} {path}", method.to_uppercase()))
        })
        .collect();
    let listed: BTreeSet<_> = ROUTES.iter().map(|row| row.0.to_owned()).collect();
    let unmatched: Vec<_> = described.symmetric_difference(&listed).collect();
    assert!(
        unmatched.is_empty(),
        "each route needs one row: {unmatched:?}"
    );

    let admin = add(&site, "admin", "admin", &[]).await;
    let second_admin = add(&admin, "second-admin", "admin", &[]).await;
    let author = add(&admin, "author", "author", &[]).await;
    let member = add(&admin, "member", "member", &[]).await;
    let colleague = add(&admin, "colleague", "member", &[]).await;
    // It is an admin's, and must have none of that role.
    let (_, key) = new_key(&admin, json!({"name": "limited", "workflows": ["ask"]})).await;
    let caller = |name, site, has, aims_at| Caller {
        name,
        site,
        has,
        aims_at,
    };
    let callers = [
        caller("nobody", &site, Nothing, None),
        caller("a limited key", &key, AnyKey, None),
        caller("a limited key, at its owner's", &key, AnyKey, Some(&*admin)),
        caller("a member, at another's", &colleague, Member, Some(&member)),
        caller(
            "an admin, at a member's",
            &second_admin,
            Admin,
            Some(&member),
        ),
        caller("a member", &member, Member, None),
        caller("an author", &author, Author, None),
        caller("an admin", &admin, Admin, None),
    ];
    let mut faults = Vec::new();
    for (operation, needs, allowed) in OTHER_ROUTES.iter().chain(ROUTES) {
        let (method, path) = operation.split_once(' ').unwrap();
        for caller in &callers {
            let path = filled_in(method, path, caller, &admin, &member).await;
            let request = caller
                .site
                .request(Method::from_bytes(method.as_bytes()).unwrap(), &path);
            let status = request
                .json(&body_of(operation, &site))
                .send()
                .await
                .unwrap()
                .status();
            let expected = expected(operation, *needs, *allowed, caller);
            if status != expected {
                faults.push(format!(
                    "{operation} as {}: {status}, not {expected}",
                    caller.name
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

on_both_databases![each_route_lets_in_only_those_whom_it_should];
