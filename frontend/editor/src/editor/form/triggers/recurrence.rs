//! A cron line as a few plain choices.

use baton_edit::Target;
use baton_frontend::browser::unique_id;
use baton_lang::{Recurrence, TimeOfDay, WEEKDAYS, WORKING_DAYS};
use leptos::prelude::*;

use super::super::super::state::Editor;
use super::super::binding::Binding;
use super::super::control::labelled;

const MORNING: TimeOfDay = TimeOfDay { hour: 7, minute: 0 };
const EVERY_DAY: [bool; 7] = [true; 7];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mode {
    Minutes,
    Hourly,
    Daily,
    Weekly,
    Monthly,
    Cron,
}

const MODES: [(Mode, &str); 6] = [
    (Mode::Minutes, "Every few minutes"),
    (Mode::Hourly, "Every hour"),
    (Mode::Daily, "Every day"),
    (Mode::Weekly, "On days of the week"),
    (Mode::Monthly, "Every month"),
    (Mode::Cron, "By a cron line"),
];

impl Mode {
    fn of(recurrence: Option<Recurrence>) -> Self {
        match recurrence {
            Some(Recurrence::Minutes(_)) => Self::Minutes,
            Some(Recurrence::Hourly(_)) => Self::Hourly,
            Some(Recurrence::Weekly(EVERY_DAY, _)) => Self::Daily,
            Some(Recurrence::Weekly(..)) => Self::Weekly,
            Some(Recurrence::Monthly(..)) => Self::Monthly,
            None => Self::Cron,
        }
    }

    fn first(self, time: TimeOfDay) -> Option<Recurrence> {
        Some(match self {
            Self::Minutes => Recurrence::Minutes(15),
            Self::Hourly => Recurrence::Hourly(time.minute),
            Self::Daily => Recurrence::Weekly(EVERY_DAY, time),
            Self::Weekly => Recurrence::Weekly(WORKING_DAYS, time),
            Self::Monthly => Recurrence::Monthly(Some(1), time),
            Self::Cron => return None,
        })
    }
}

#[derive(Clone, Copy)]
struct Form {
    binding: Binding,
    rule: Memo<Option<Recurrence>>,
}

pub(super) fn controls(editor: Editor, cron: Target) -> AnyView {
    let binding = Binding::new(editor, cron);
    let rule = Memo::new(move |_| Recurrence::read(&binding.value.read()));
    let form = Form { binding, rule };
    let chosen = RwSignal::new(None);
    // What was chosen stays while it can show the line, so that no control goes from under a hand.
    let mode = Memo::new(move |_| match (chosen.get(), Mode::of(rule.get())) {
        (Some(own @ Mode::Cron), _) | (Some(own @ Mode::Weekly), Mode::Daily) => own,
        (_, fitting) => fitting,
    });
    let choose = move |place: u8| {
        let (new, _) = MODES[usize::from(place)];
        form.write(new.first(untrack(|| form.time())));
        chosen.set(Some(new));
    };
    let place = move || {
        MODES
            .iter()
            .position(|(own, _)| *own == mode.get())
            .map(|place| place as u8)
    };
    let modes = (0..)
        .zip(MODES.map(|(_, label)| label.to_owned()))
        .collect();
    view! {
        <div class="recurrence">
            {list("Repeat", modes, Signal::derive(place), Callback::new(choose))}
            <div class="recurrence-details" on:focusin=move |_| chosen.set(Some(mode.get_untracked()))>
                <For each=move || [mode.get()] key=|mode| *mode children=move |mode| untrack(|| form.details(mode)) />
            </div>
        </div>
    }
    .into_any()
}

impl Form {
    fn write(self, rule: Option<Recurrence>) {
        if let Some(rule) = rule {
            self.binding.write(&rule.cron());
        }
    }

    fn time(self) -> TimeOfDay {
        match self.rule.get() {
            Some(Recurrence::Weekly(_, time) | Recurrence::Monthly(_, time)) => time,
            _ => MORNING,
        }
    }

    fn details(self, mode: Mode) -> AnyView {
        let number = Signal::derive(move || match self.rule.get()? {
            Recurrence::Minutes(number) | Recurrence::Hourly(number) => Some(number),
            Recurrence::Monthly(day, _) => Some(day.unwrap_or(0)),
            Recurrence::Weekly(..) => None,
        });
        let numbered = |label, choices, make: fn(u8, TimeOfDay) -> Recurrence| {
            let choose = move |number| self.write(Some(make(number, untrack(|| self.time()))));
            list(label, choices, number, Callback::new(choose))
        };
        match mode {
            Mode::Minutes => {
                let steps =
                    [1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30].map(|step| (step, step.to_string()));
                numbered("Minutes between runs", steps.into(), |step, _| {
                    Recurrence::Minutes(step)
                })
            }
            Mode::Hourly => {
                let minutes = (0..60).map(|minute| (minute, format!("{minute:02}")));
                numbered("At minute", minutes.collect(), |minute, _| {
                    Recurrence::Hourly(minute)
                })
            }
            Mode::Daily => self.time_box(),
            Mode::Weekly => (self.weekdays(), self.time_box()).into_any(),
            Mode::Monthly => {
                let days = (1..=31)
                    .map(|day| (day, day.to_string()))
                    .chain([(0, "The last".to_owned())]);
                let make = |day, time| Recurrence::Monthly(Some(day).filter(|day| *day > 0), time);
                (numbered("On day", days.collect(), make), self.time_box()).into_any()
            }
            Mode::Cron => labelled(
                self.binding.editor,
                self.binding.target.get_value(),
                "Cron line",
            ),
        }
    }

    fn weekdays(self) -> AnyView {
        let days = move || match self.rule.get() {
            Some(Recurrence::Weekly(days, _)) => days,
            _ => [false; 7],
        };
        let button = |(place, name): (usize, &'static str)| {
            let toggle = move |_| {
                let (mut days, time) = untrack(|| (days(), self.time()));
                days[place] = !days[place];
                self.write(
                    days.contains(&true)
                        .then_some(Recurrence::Weekly(days, time)),
                );
            };
            view! {
                <button type="button" aria-label=name aria-pressed=move || days()[place].to_string() on:click=toggle>
                    {&name[..3]}
                </button>
            }
        };
        view! {
            <div class="weekdays" role="group" aria-label="Days">
                {WEEKDAYS.into_iter().enumerate().map(button).collect_view()}
            </div>
        }
        .into_any()
    }

    fn time_box(self) -> AnyView {
        let set = move |typed: String| {
            let (hour, minute) = typed.split_once(':')?;
            let time = TimeOfDay {
                hour: hour.parse().ok()?,
                minute: minute.parse().ok()?,
            };
            Some(match self.rule.get_untracked()? {
                Recurrence::Weekly(days, _) => Recurrence::Weekly(days, time),
                Recurrence::Monthly(day, _) => Recurrence::Monthly(day, time),
                other => other,
            })
        };
        let (id, element) = (unique_id(), NodeRef::<leptos::html::Input>::new());
        // Setting the same value again would restart the digits that are being typed.
        let show = move || {
            let time = self.rule.try_with(|_| self.time().to_string())?;
            let input = element.get().filter(|input| input.value() != time)?;
            input.set_value(&time);
            Some(())
        };
        Effect::new(move || _ = show());
        view! {
            <div class="form-row">
                <label class="form-label" for=id.clone()>"At"</label>
                <input
                    class="field"
                    type="time"
                    id=id
                    node_ref=element
                    on:input=move |event| self.write(set(event_target_value(&event)))
                    on:blur=move |_| _ = untrack(show)
                />
            </div>
        }
        .into_any()
    }
}

fn list(
    label: &'static str,
    choices: Vec<(u8, String)>,
    chosen: Signal<Option<u8>>,
    choose: Callback<u8>,
) -> AnyView {
    let id = unique_id();
    let option = |(value, text): (u8, String)| {
        view! { <option value=value prop:selected=move || chosen.get() == Some(value)>{text}</option> }
    };
    view! {
        <div class="form-row">
            <label class="form-label" for=id.clone()>{label}</label>
            <select class="field" id=id on:change=move |event| _ = event_target_value(&event).parse().map(|value| choose.run(value))>
                {choices.into_iter().map(option).collect_view()}
            </select>
        </div>
    }
    .into_any()
}
