//! Workflow tests: the `*.test.yaml` files beside a workflow.

wire! {
    /// `POST /api/runs/{id}/test` writes the run as a test, and gives its [`TestResult`]. One that
    /// would not pass is refused, with the reason.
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
        /// The same differences, each in pieces, with the words that differ marked.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub marked: Vec<Vec<Piece>>,
    }

    #[serde(tag = "type", content = "text", rename_all = "snake_case")]
    pub enum Piece {
        /// Says where the difference is.
        Remark(String),
        Same(String),
        /// Expected, and not there.
        Missing(String),
        /// There, and not expected.
        Added(String),
    }
}
