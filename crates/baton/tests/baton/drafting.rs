//! A model drafts a workflow from words, and the checker's problems go back to it.

use serde_json::{Value, json};

use crate::harness::Site;

const OLD: &str = "# Says hello.\nactions:\n  # Warmly.\n  - kind: SendActivity\n    id: hello\n    activity: Hello # not Hi\n";
const MISSPELT: &str =
    "actions: [{kind: SendActivity, id: hello, activity: Hi}, {kind: EndWorkflw}]";
const RIGHT: &str = "Here:\n```yaml\nactions: [{kind: SendActivity, id: hello, activity: Hi}, {kind: EndWorkflow}]\n```";

async fn draft(site: &Site, replies: &[&str]) -> (u16, Value) {
    site.model.reply_with(replies);
    let request = json!({"description": "Say hi, and stop.", "text": OLD, "id": "hello"});
    site.post("/api/drafts", request).await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_problem_goes_back_and_the_mended_draft_keeps_the_comments() {
    let reader =
        "name: Reader\ninstructions: Read.\noutputSchema: {properties: {amount: {type: number}}}";
    let site = Site::start(&[("hello", OLD), ("reader", reader)]).await;
    let text = OLD.replace("Hello #", "Hi #") + "  - kind: EndWorkflow\n";
    assert_eq!(
        draft(&site, &[MISSPELT, RIGHT]).await,
        (200, json!({"text": text, "diagnostics": [], "rounds": 2}))
    );
    let [request, complaint] = &site.model.inputs()[..] else {
        panic!("{:?}", site.model.inputs());
    };
    for part in [
        OLD,
        "Say hi, and stop.",
        "Agent \"Reader\"",
        "amount: a number",
    ] {
        assert!(request.contains(part), "{request}");
    }
    assert!(
        complaint.contains("Line 1") && complaint.contains("EndWorkflw"),
        "{complaint}"
    );
    assert_eq!(site.get("/api/files/hello").await["text"], OLD);
    assert_eq!(site.get("/api/runs").await["runs"], json!([]));
}

#[tokio::test(flavor = "multi_thread")]
async fn after_three_rounds_the_best_draft_comes_with_its_problems() {
    let site = Site::start(&[]).await;
    let (status, best) = draft(&site, &["I cannot.", MISSPELT, "a: [", RIGHT]).await;
    assert_eq!((status, &best["rounds"]), (200, &json!(3)), "{best}");
    assert!(
        best["diagnostics"][0]["message"]
            .as_str()
            .unwrap()
            .contains("EndWorkflw")
    );
    assert_eq!(site.model.requests().len(), 3);

    let (status, refusal) = draft(&site, &["No.", "instructions: An agent.", ""]).await;
    assert_eq!(status, 502, "{refusal}");
}

#[tokio::test(flavor = "multi_thread")]
async fn what_cannot_be_drafted_is_refused_before_the_model_is_asked() {
    let site = Site::start(&[]).await;
    let crowded = format!("actions: []\nmore: [{}]", "1,".repeat(2001));
    for (request, reason) in [
        (json!({"description": "a", "text": crowded}), "2000 items"),
        (
            json!({"description": "a", "text": "actions:\n- {kind: SetVariable, variable: api_key, value: k3yvalue}"}),
            "Line 2 seems to hold a secret",
        ),
        (json!({"description": " "}), "what the workflow should do"),
        (json!({"description": "a".repeat(4001)}), "4000 characters"),
        (
            json!({"description": "a", "text": "#".repeat(40_000)}),
            "32 KiB",
        ),
        (
            json!({"description": "a", "text": "actions: ["}),
            "cannot be read",
        ),
    ] {
        let (status, refusal) = site.post("/api/drafts", request).await;
        assert!(
            status == 422 && refusal.to_string().contains(reason),
            "{refusal}"
        );
    }
    assert!(site.model.requests().is_empty());

    let bare = Site::with(&[], &[("OPENAI_BASE_URL", ""), ("OPENAI_MODEL", "")]).await;
    let (status, refusal) = draft(&bare, &[]).await;
    assert!(
        status == 422 && refusal.to_string().contains("under Settings"),
        "{refusal}"
    );
}
