//! Problems found in a file. The terminal, the server and the editor share this one shape.

wire! {
    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Severity {
        /// The file cannot run.
        Error,
        /// The file runs, though perhaps not as its author meant.
        Note,
    }

    /// The kind of mistake, which picks its help.
    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    pub enum Topic {
        /// Something is missing, unknown or in the wrong form.
        #[default]
        Form,
        Yaml,
        Formula,
        /// A variable that nothing has set.
        Name,
        /// A value that lacks a field, or is of another type.
        Data,
        /// Text that was likely meant as a formula.
        Text,
        /// Another file, or something that the operator provides.
        Reference,
        Flow,
        Parallel,
        /// An agent is not given what it seems meant to read.
        Prompt,
    }

    /// A range of bytes in the file.
    #[derive(Copy, Eq, Default)]
    pub struct Span {
        pub start: usize,
        pub end: usize,
    }

    /// A replacement that mends a problem.
    pub struct Fix {
        pub span: Span,
        pub text: String,
    }

    pub struct Diagnostic {
        pub severity: Severity,
        #[serde(default)]
        pub topic: Topic,
        pub message: String,
        /// Counted from 1.
        pub line: usize,
        /// Counted from 1, in characters.
        pub column: usize,
        pub span: Span,
        /// The id of the action that holds the problem.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub action: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub hint: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub fix: Option<Fix>,
    }
}

impl Diagnostic {
    pub fn is_blocking(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The message, and any hint on a line of its own.
    pub fn explanation(&self) -> String {
        match &self.hint {
            Some(hint) => format!("{}\n{hint}", self.message),
            None => self.message.clone(),
        }
    }
}
