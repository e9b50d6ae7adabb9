//! Workflow tests: the `*.test.yaml` files beside a workflow.

wire! {
    /// `POST /api/runs/{id}/test` writes the run as a test, runs that, and gives its [`TestResult`].
    pub struct SaveTest {
        /// A few words for the file's name.
        #[serde(default)]
        pub name: String,
    }

    /// `POST /api/tests` runs a workflow's tests, and gives [`TestResults`].
    pub struct RunTests {
        pub workflow: String,
        /// A draft to test in place of the file.
        #[serde(default)]
        pub text: Option<String>,
    }

    pub struct TestResults {
        pub tests: Vec<TestResult>,
        /// The ids of the steps that no test reached.
        pub unreached: Vec<String>,
    }

    pub struct TestResult {
        /// The file's name.
        pub name: String,
        /// Empty if it passed.
        pub differences: Vec<String>,
    }
}
