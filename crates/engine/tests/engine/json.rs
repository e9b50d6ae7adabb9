use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::*;

#[test]
fn json_is_found_wherever_a_reply_puts_it() {
    for (reply, found) in [
        ("```json\n{\"a\": 1}\n```\n```\n[2]\n```", json!({"a": 1})),
        ("```\n7\n```\nor {\"a\": 1}", json!(7)),
        (
            "```sh\nls\n```\n[1]\n```sh\nls\n``` {\"a\": 1}",
            json!({"a": 1}),
        ),
        (
            "So:\n```json\n[\"```json [1]```\"]\n```",
            json!(["```json [1]```"]),
        ),
        ("So {\"a\": \"```[1]```\"}", json!({"a": "```[1]```"})),
        (
            "First {\"a\": 1}, then {\"a\": {\"b\": \"}\"}} [1]",
            json!({"a": {"b": "}"}}),
        ),
        ("See {this} [3, 5].", json!([3, 5])),
        ("In [0, 1) :-{ it is {\"a\": 1}", json!({"a": 1})),
        ("Not {a: {\"b\": 1}} but {\"a\": 2}", json!({"a": 2})),
        (
            "```json\n{\"a\": [1\n```\nSorry: {\"a\": 2}",
            json!({"a": 2}),
        ),
        ("The \"result\": {\"a\": 1}.", json!({"a": 1})),
    ] {
        assert_eq!(json_in_reply(reply), Some(found), "{reply}");
    }
}

#[test]
fn a_piece_of_broken_json_is_never_taken() {
    for reply in [
        "no data",
        r#"{"ok": false, "old": {"ok": true},}"#,
        r#"{'ok': False, 'text': '}', 'ids': [1]}"#,
        r#"{ok = false, old = {"ok": true}}"#,
        r#"{"ok": false}, "old": {"ok": true}}"#,
        r#""ok": false, "old": {"ok": true}}"#,
        "{ // verdict\n \"old\": {\"ok\": true}",
        r#"[1, {"ok": true}, "#,
    ] {
        assert_eq!(json_in_reply(reply), None, "{reply}");
    }
}

/// Each of these would take hours if the search began again at every bracket.
#[test]
fn hostile_replies_are_searched_once() {
    for unit in [
        "{", "[", "{\"a\":", "[1,", "{a ", "```\"", "```[", "[\"", "\\\"{", "[a b",
    ] {
        assert_eq!(
            json_in_reply(&unit.repeat(50_000)).filter(|json| json.is_object()),
            None
        );
    }
}

#[test]
fn numbers_keep_their_digits_through_calls_and_the_log() {
    let json = r#"{"id":123456789012345678901234,"sum":0.10000000000000000010}"#;
    let mut play = play(
        "
- {kind: InvokeAzureAgent, agent: Echo, input: go, output: {responseObject: Local.said}}
- {kind: HttpRequestAction, url: 'https://example.com', method: POST, body: {kind: json, content: =said}, response: Local.got}
- {kind: InvokeFunctionTool, functionName: lookup, arguments: {id: =got.id, sum: =got.sum}, output: {result: Workflow.Outputs.found}}",
    );
    let Request::Http(request) = play.settle(reply(&format!("It is {json}."))).request() else {
        panic!("no request");
    };
    assert_eq!(request.body.as_deref(), Some(json));
    let response = HttpResponse {
        status: 200,
        headers: Vec::new(),
        body: json.into(),
    };
    let Request::Tool(call) = play.settle(Outcome::Http(response)).request() else {
        panic!("no call");
    };
    assert_eq!(json!(call.arguments).to_string(), json);
    play.settle(Outcome::Tool(ToolOutput::text(json)));
    assert_eq!(play.report().outputs["found"].to_string(), json);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), cases: 40, ..ProptestConfig::default() })]

    #[test]
    fn a_reply_that_is_cut_anywhere_gives_nothing(
        text in r#"[\[\]{}"\\`1é ]{0,8}"#,
        lead in prop::sample::select(vec!["", "Here: ", "```json\n"]),
    ) {
        let whole = json!([{"a": {"b": [1]}, "text": format!("{text}```[2]```")}, {"c": {}}]);
        for whole in [&whole, &whole[0]] {
            let reply = format!("{lead}{whole}");
            prop_assert_eq!(json_in_reply(&reply), Some(whole.clone()));
            for (cut, _) in reply.char_indices() {
                prop_assert_eq!(json_in_reply(&reply[..cut]), None);
            }
        }
    }
}
