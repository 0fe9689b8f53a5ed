//! The examples of `docs/puzzle.md`, which lists the reader's rules.

use std::fs;

use marble_tests::boards::checkout;

use crate::support::marble::marble_on;

/// Each example is a fenced block with a sentence below it, such as "Prints `error`, `1`." or
/// "Prints nothing".
#[test]
fn every_rule_has_an_example_that_prints_what_the_manual_says() {
    let manual = fs::read_to_string(checkout().join("docs/puzzle.md")).unwrap();
    let (_, rules) = manual.split_once("\n## How boards are found\n").unwrap();
    let (rules, _) = rules.split_once("\n## Limits\n").unwrap();

    // A rule is a paragraph that starts in bold.
    let rules = Vec::from_iter(rules.split("\n\n**").skip(1));
    assert!(!rules.is_empty());
    for rule in rules {
        let examples = Vec::from_iter(rule.split("```text\n").skip(1));
        assert!(!examples.is_empty(), "no example for: {rule}");
        for example in examples {
            let (file, rest) = example.split_once("```\n\nPrints ").unwrap();
            let printed = rest.split(['.', ':']).next().unwrap();
            let expected = Vec::from_iter(printed.split('`').skip(1).step_by(2));
            let ran = marble_on(file, &["solve"]);
            assert_eq!(
                Vec::from_iter(ran.out.lines()),
                expected,
                "{file}{}",
                ran.err
            );
        }
    }
}
