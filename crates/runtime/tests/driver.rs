use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use baton_engine::Request;
use baton_runtime::*;

/// Takes as many seconds as its input says, and writes that input three times meanwhile.
struct Slow;

#[async_trait]
impl Models for Slow {
    async fn complete(&self, request: &ModelRequest, on_text: OnText<'_>) -> Result<Reply, String> {
        let input = &request.messages.last().unwrap().text;
        for _ in 0..3 {
            on_text(input);
            tokio::time::sleep(Duration::from_secs(input.parse().unwrap()) / 3).await;
        }
        Ok(Reply {
            text: input.repeat(3),
            ..Reply::default()
        })
    }
}

#[derive(Clone, Default)]
struct Counter(Arc<AtomicUsize>);

#[async_trait]
impl Function for Counter {
    fn describe(&self) -> ToolInfo {
        ToolInfo {
            name: "count".into(),
            ..ToolInfo::default()
        }
    }

    async fn call(&self, _: &Arguments) -> Result<String, String> {
        Ok((self.0.fetch_add(1, Ordering::SeqCst) + 1).to_string())
    }
}

fn start(actions: &str) -> (Run, Services, Counter) {
    let counter = Counter::default();
    let mut services = Services::new(Slow).with_function(counter.clone());
    services.policy.enabled.push(CallClass::Function);
    let library = Library::new(
        vec![SourceFile::new("test", format!("actions:\n{actions}"))],
        services.policy.clone(),
        Env::new(),
    );
    (
        library
            .launch(&library.entries()[0], Launch::default())
            .unwrap()
            .0,
        services,
        counter,
    )
}

async fn finish(run: Run, services: Services) -> Report {
    let mut driver = Driver::new(run, services.into(), |_: &Event| ());
    driver.drive().await.unwrap();
    driver.run().report()
}

/// The run as a crash just after it committed its first request would leave it.
fn crashed(mut run: Run) -> Run {
    run.apply(&run.next(0).unwrap()).unwrap();
    run
}

/// The clock is tokio's paused one, so this measures the schedule and not the machine.
#[tokio::test(start_paused = true)]
async fn branches_keep_their_own_pace_and_their_own_text() {
    let call = |seconds| format!("{{kind: InvokeAzureAgent, agent: CORE, input: {seconds}}}");
    let (run, services, _) = start(&format!(
        "- {{kind: Parallel, branches: [{{actions: [{0}, {0}, {0}]}}, {{actions: [{1}]}}]}}",
        call(1),
        call(3)
    ));
    let drafts = Arc::new(Mutex::new(std::collections::BTreeMap::<u32, String>::new()));
    let (mut driver, seen) = (
        Driver::new(run, services.into(), |_: &Event| ()),
        drafts.clone(),
    );
    driver.on_reply_piece = Arc::new(move |piece| {
        seen.lock()
            .unwrap()
            .entry(piece.step)
            .or_default()
            .insert_str(piece.offset, piece.text)
    });
    let started = tokio::time::Instant::now();
    driver.drive().await.unwrap();
    assert_eq!(started.elapsed().as_secs(), 3);
    assert_eq!(driver.run().report().messages, ["111", "111", "111", "333"]);
    assert_eq!(
        drafts.lock().unwrap().values().collect::<Vec<_>>(),
        ["111", "333", "111", "111"]
    );
}

#[tokio::test]
async fn after_a_crash_a_model_is_called_again_and_a_tool_only_if_that_is_safe() {
    let (run, services, _) = start("- {kind: InvokeAzureAgent, agent: CORE, input: 0}");
    assert_eq!(finish(crashed(run), services).await.messages, ["000"]);
    let (run, services, counter) =
        start("- {kind: InvokeFunctionTool, functionName: count, retry: {attempts: 3}}");
    assert!(
        finish(crashed(run), services)
            .await
            .error
            .unwrap()
            .message
            .contains("interrupted")
    );
    assert_eq!(counter.0.load(Ordering::SeqCst), 0);
    let (run, services, _) = start(
        "- {kind: InvokeFunctionTool, functionName: count, retry: {delayInMilliseconds: 1, idempotent: true}}",
    );
    assert_eq!(finish(crashed(run), services).await.messages, ["1"]);
}

struct Full;

#[async_trait]
impl Journal for Full {
    async fn append(&mut self, _: &Run, _: u64, events: &[Event]) -> Result<(), String> {
        assert!(matches!(events[0].opened[0].request, Request::Tool(_)));
        Err("the disk is full".into())
    }
}

#[tokio::test]
async fn nothing_is_done_that_was_not_committed() {
    let (run, services, counter) =
        start("- {kind: InvokeFunctionTool, functionName: count, retry: {attempts: 3}}");
    let mut driver = Driver::new(run, services.into(), Full);
    assert_eq!(
        driver.drive().await.unwrap_err().to_string(),
        "the disk is full"
    );
    tokio::task::yield_now().await;
    assert_eq!(counter.0.load(Ordering::SeqCst), 0);
}

#[tokio::test]
async fn a_flag_switched_off_after_the_start_still_refuses() {
    let (run, mut services, _) = start("- {kind: InvokeFunctionTool, functionName: count}");
    services.policy.enabled.clear();
    assert!(
        finish(run, services)
            .await
            .error
            .unwrap()
            .message
            .contains("WORKFLOW_FUNCTION_ACTIONS_ENABLED")
    );
}

#[tokio::test]
async fn a_slow_call_is_cut_at_its_time_limit() {
    let (run, services, _) =
        start("- {kind: InvokeAzureAgent, agent: CORE, input: 9000, timeoutInMilliseconds: 5}");
    assert!(
        finish(run, services)
            .await
            .error
            .unwrap()
            .message
            .contains("time limit of 5 ms")
    );
}
