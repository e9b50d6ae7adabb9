use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{check, read};

#[test]
fn each_limit_is_named() {
    let bomb: String = (1..30)
        .map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1))
        .collect();
    let nested = |depth| {
        format!(
            "actions: {}[]{}",
            "[{kind: If, condition: true, then: ".repeat(depth),
            "}]".repeat(depth)
        )
    };
    let send = |text: String| format!("actions: [{{kind: SendActivity, activity: '{text}'}}]");
    for (source, limit) in [
        (format!("a0: &a0 [x]\n{bomb}"), "100,000"),
        (
            format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(100)),
            "8 MiB",
        ),
        ("[".repeat(10_000), "nested deeper"),
        ("- ".repeat(10_000), "nested deeper"),
        (nested(40), "limit of 32"),
        (
            format!("actions:\n{}", "- kind: Join\n".repeat(10_001)),
            "10,000",
        ),
        ("#".repeat(3 << 20), "2 MiB"),
        (
            send(format!("={}1{}", "(".repeat(10_000), ")".repeat(10_000))),
            "200",
        ),
        (send("{".repeat(50_000)), "braces"),
    ] {
        let found = check(&source);
        assert!(
            found
                .iter()
                .any(|d| d.is_blocking() && d.message.contains(limit)),
            "{limit}: {:?}",
            found.first()
        );
    }
    assert_eq!(check(&nested(31)), []);
}

const EXAMPLES: [&str; 3] = [
    include_str!("../../../../assets/examples/draft-and-review.yaml"),
    include_str!("../../../../assets/examples/expense-report.yaml"),
    include_str!("../../../../assets/examples/agents/reviewer.yaml"),
];

fn scrap() -> impl Strategy<Value = String> {
    let scraps = [
        ": ", "- ", "\n", "\r", "\t", "{", "}", "[", "]", "\"", "'", "\\", "=", "&a ", "*a", "#",
        "|", "é", "語", "\u{feff}", "<<: ", "? ", "!!str ", "---\n", "Local.", "~",
    ];
    prop_oneof![4 => proptest::sample::select(scraps.to_vec()).prop_map(str::to_owned), 1 => any::<char>().prop_map(String::from)]
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_is_checked_and_its_spans_lie_in_it(example in 0..3usize, edits in proptest::collection::vec((0..3000usize, 0..12usize, scrap()), 1..5)) {
        let mut source = EXAMPLES[example].to_owned();
        for (at, length, scrap) in edits {
            let start = source.floor_char_boundary(at % (source.len() + 1));
            source.replace_range(start..source.floor_char_boundary(start + length), &scrap);
        }
        read(&source).graph();
        for found in check(&source) {
            prop_assert!(source.get(found.span.start..found.span.end).is_some(), "{found:?}");
        }
    }
}
