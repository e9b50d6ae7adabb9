//! A workflow's authored actions as a tree, ready to draw.

wire! {
    #[derive(Default)]
    pub struct Graph {
        pub nodes: Vec<Node>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub triggers: Vec<crate::TriggerLabel>,
    }

    /// One authored action. It is a container if it has lanes.
    pub struct Node {
        pub id: String,
        /// The canonical kind, such as `SetVariable`, or the kind as written if it is unknown.
        pub kind: String,
        pub category: Category,
        /// The `displayName`, or else what it does, such as `Set total to total + 1`.
        pub label: String,
        /// What it does, or the title of its kind if the label has said that. It may be empty.
        pub summary: String,
        pub disabled: bool,
        /// Where a `GotoAction` leads: the id of a node or of a lane.
        pub jump: Option<String>,
        #[cfg_attr(feature = "openapi", schema(no_recursion))]
        pub lanes: Vec<Lane>,
    }

    pub struct Lane {
        /// The id of a condition or a branch, if its author gave one.
        pub id: Option<String>,
        pub role: LaneRole,
        pub label: String,
        pub nodes: Vec<Node>,
    }

    #[derive(Copy, Eq, Hash)]
    #[serde(rename_all = "snake_case")]
    pub enum LaneRole {
        Then,
        /// One condition of a `ConditionGroup`.
        Case,
        Else,
        /// What a `Foreach` repeats.
        Body,
        /// One branch of a `Parallel`.
        Branch,
        /// The `onError` actions, which any kind may have. Always the last lane.
        OnError,
    }

    #[derive(Copy, Eq, Hash)]
    #[serde(rename_all = "snake_case")]
    pub enum Category {
        Variable,
        Control,
        Message,
        Agent,
        Input,
        Tool,
    }
}

impl Graph {
    /// Every node at any depth, in the order of the file.
    pub fn walk(&self) -> impl Iterator<Item = &Node> {
        let mut pending: Vec<&Node> = self.nodes.iter().rev().collect();
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.lanes.iter().flat_map(|lane| &lane.nodes).rev());
            Some(node)
        })
    }
}
