//! Which run a message is for, when several have paused after the same conversation.

use baton_store::{GivenAnswer, Pause};

#[derive(Debug, PartialEq)]
pub(super) enum Choice {
    /// Each has the pause's place in the list.
    Answer(usize),
    /// The request is sent again, or the run waits for something else.
    Follow(usize),
    /// Its question was closed by somebody or something else.
    TooLate(usize),
    Refuse(&'static str),
}

pub(super) struct Request<'a> {
    /// A hash. A request with no inputs may be for a run that had some.
    pub inputs: &'a str,
    pub has_inputs: bool,
    pub answer: &'a GivenAnswer,
    /// The client says that it has sent this before.
    pub is_retry: bool,
}

/// The places of some pauses, and what is done with one of them.
type Rank = (Vec<usize>, fn(usize) -> Choice);

const OTHER_INPUTS: &str = "no run with these `inputs` has reached this point of the conversation";
const SEVERAL: &str =
    "several runs have reached this point of the conversation; send the `inputs` of yours again";
const ANSWERED: &str = "that question has had another answer already; start a new conversation";

/// Each pause comes with whether its question can be answered now. The latest is first.
pub(super) fn choose(pauses: &[(Pause, bool)], request: &Request<'_>) -> Choice {
    let those = |fits: &dyn Fn(&Pause, bool) -> bool| -> Vec<usize> {
        let fits = |place: &usize| {
            let (pause, is_open) = &pauses[*place];
            (!request.has_inputs || request.inputs == pause.inputs) && fits(pause, *is_open)
        };
        (0..pauses.len()).filter(fits).collect()
    };
    let same_text = |pause: &Pause| {
        (pause.answer.as_ref()).is_some_and(|given| given.text == request.answer.text)
    };
    let is_known_repeat = |pause: &Pause, _| match request.answer.key {
        Some(_) => pause.answer.as_ref() == Some(request.answer),
        None => request.is_retry && same_text(pause),
    };
    let by_rank: [Rank; 6] = [
        (those(&is_known_repeat), Choice::Follow),
        (those(&|_, is_open| is_open), Choice::Answer),
        (those(&|pause, _| same_text(pause)), Choice::Follow),
        (those(&|pause, _| pause.question.is_none()), Choice::Follow),
        (those(&|pause, _| pause.answer.is_none()), Choice::TooLate),
        (those(&|_, _| true), |_| Choice::Refuse(ANSWERED)),
    ];
    let Some((places, choice)) = by_rank.iter().find(|(places, _)| !places.is_empty()) else {
        return Choice::Refuse(OTHER_INPUTS);
    };
    let inputs_at = |place: &usize| pauses[*place].0.inputs.as_str();
    match places
        .iter()
        .find(|place| inputs_at(place) == request.inputs)
    {
        Some(place) => choice(*place),
        None if places
            .iter()
            .all(|place| inputs_at(place) == inputs_at(&places[0])) =>
        {
            choice(places[0])
        }
        None => Choice::Refuse(SEVERAL),
    }
}

#[test]
fn a_message_goes_to_one_run_or_is_refused() {
    let given = |text: &str, key: Option<&str>| GivenAnswer {
        text: text.to_owned(),
        key: key.map(str::to_owned),
    };
    let pause = |inputs: &str, asks: bool, answer, is_open| {
        let pause = Pause {
            run: "run".into(),
            last_event: 1,
            question: asks.then(|| "1".to_owned()),
            inputs: inputs.to_owned(),
            answer,
        };
        (pause, is_open)
    };
    let open = |inputs| pause(inputs, true, None, true);
    let waiting = |inputs| pause(inputs, false, None, false);
    let answered = || pause("a", true, Some(given("yes", Some("k"))), false);
    for (pauses, inputs, answer, is_retry, expected) in [
        (
            vec![answered(), open("a")],
            None,
            given("yes", None),
            false,
            Choice::Answer(1),
        ),
        (
            vec![answered(), open("a")],
            None,
            given("yes", Some("other")),
            true,
            Choice::Answer(1),
        ),
        (
            vec![answered(), open("a")],
            None,
            given("yes", Some("k")),
            false,
            Choice::Follow(0),
        ),
        (
            vec![answered(), open("a")],
            None,
            given("yes", None),
            true,
            Choice::Follow(0),
        ),
        (
            vec![answered()],
            None,
            given("yes", None),
            false,
            Choice::Follow(0),
        ),
        (
            vec![answered()],
            None,
            given("no", None),
            false,
            Choice::Refuse(ANSWERED),
        ),
        (
            vec![open("a"), open("b")],
            Some("b"),
            given("no", None),
            false,
            Choice::Answer(1),
        ),
        (
            vec![open("a"), open("none")],
            None,
            given("no", None),
            false,
            Choice::Answer(1),
        ),
        (
            vec![open("a")],
            Some("b"),
            given("no", None),
            false,
            Choice::Refuse(OTHER_INPUTS),
        ),
        (
            vec![waiting("a"), waiting("b")],
            None,
            given("?", None),
            false,
            Choice::Refuse(SEVERAL),
        ),
        (
            vec![pause("a", true, None, false)],
            None,
            given("no", None),
            false,
            Choice::TooLate(0),
        ),
    ] {
        assert_eq!(
            choose(
                &pauses,
                &Request {
                    inputs: inputs.unwrap_or("none"),
                    has_inputs: inputs.is_some(),
                    answer: &answer,
                    is_retry
                }
            ),
            expected,
            "{pauses:?} {answer:?}"
        );
    }
}
