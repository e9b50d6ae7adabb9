//! A condition as rows, each of which checks one piece of data.

use baton_edit::Target;
use baton_frontend::browser::{focus_soon, unique_id};
use baton_frontend::ui::{Button, IconButton, icon, icons};
use baton_ide::forms::{Available, Clause, Condition, DataType, Datum, Operand, Wanted};
use baton_lang::UNFINISHED;
use baton_lang::catalogue::Presence;
use leptos::prelude::*;

use super::binding::Binding;
use super::code_box::formula_switch;
use super::{data, format};

#[derive(Clone, Copy)]
enum Menu {
    Subject,
    Operand,
    Days,
}

/// One row.
#[derive(Clone, Copy)]
struct Check {
    binding: Binding,
    index: usize,
    clause: Memo<Option<Clause>>,
    data: Memo<DataType>,
    menu: RwSignal<Option<Menu>>,
}

fn change(binding: Binding, change: impl FnOnce(&mut Condition)) {
    if let Some(mut condition) = Condition::read(&binding.typed.get_untracked()) {
        let before = condition.clone();
        change(&mut condition);
        condition.follow_change(&before);
        // A branch with no condition would quietly never be taken. A loop needs none.
        let is_optional = matches!(&*binding.target.read_value(), Target::Field { field, .. } if field.presence == Presence::Rare);
        match condition.rows.is_empty() {
            true if is_optional => binding.write(""),
            true => binding.write(&format!("={UNFINISHED}")),
            false => binding.write(&condition.written()),
        }
    }
}

fn focus_in_row(binding: Binding, index: usize, selector: &str) {
    let id = binding.id.get_value();
    focus_soon(format!("#{id} [data-check='{index}'] :is({selector})"));
}

pub fn checks(binding: Binding, label: &'static str) -> AnyView {
    let condition = Memo::new(move |_| Condition::read(&binding.typed.read()));
    let count = Memo::new(move |_| condition.read().as_ref().map_or(0, |own| own.rows.len()));
    let is_any = move || condition.read().as_ref().is_some_and(|own| own.is_any);
    let has_blank = move || condition.read().iter().any(|own| own.rows.contains(&None));
    let add = move || {
        let index = count.get_untracked();
        change(binding, |condition| condition.rows.push(None));
        focus_in_row(binding, index, ".data-button");
    };
    let join = move |event| {
        change(binding, |condition| {
            condition.is_any = event_target_value(&event) == "any"
        })
    };
    let row = move |index| untrack(|| row(binding, condition, count, index));
    view! {
        <div
            class="checks"
            id=binding.id.get_value()
            role="group"
            aria-label=label
            aria-describedby=binding.help_id()
        >
            <Show when=move || { count.get() > 1 }>
                <select class="field" aria-label="Which must be true" on:change=join>
                    <option value="all" prop:selected=move || !is_any()>"All of these are true"</option>
                    <option value="any" prop:selected=is_any>"Any of these is true"</option>
                </select>
            </Show>
            <For each=move || 0..count.get() key=|index| *index children=row />
            <Button
                label="Add a check"
                icon=icons::LuPlus
                look="small quiet"
                on_press=add
                attr:hidden=has_blank
            />
        </div>
        <div class="field-tools">{formula_switch(binding, label)}</div>
    }
    .into_any()
}

fn row(
    binding: Binding,
    condition: Memo<Option<Condition>>,
    count: Memo<usize>,
    index: usize,
) -> AnyView {
    let editor = binding.editor;
    let clause = Memo::new(move |_| condition.read().as_ref()?.rows.get(index)?.clone());
    let source =
        Memo::new(move |_| Some(Datum::from(clause.read().as_ref()?.subject.source.clone())));
    // Following every path of the file is too much to do at each key.
    let data = Memo::new(move |_| {
        editor.document.check_context.value.track();
        let subject = Vec::from_iter(source.get());
        let draft = editor.document.last_parsed.get_untracked();
        let step = editor.selection.step.get_untracked();
        let types = (!subject.is_empty()).then(|| {
            editor
                .document
                .ask(&draft, |ide| ide.data_types(step, &subject))
        });
        types.and_then(|mut types| types.pop()).unwrap_or_default()
    });
    let check = Check {
        binding,
        index,
        clause,
        data,
        menu: RwSignal::new(None),
    };
    let remove = move || {
        change(binding, |condition| {
            condition
                .rows
                .drain(index..condition.rows.len().min(index + 1));
        });
        focus_in_row(binding, index.saturating_sub(1), ".data-button");
    };
    let subject = Signal::derive(move || Some(clause.read().as_ref()?.subject.label()));
    view! {
        <div class="check-row" role="group" aria-label=format!("check {}", index + 1) data-check=index>
            {check.data_button(subject, Menu::Subject)}
            <IconButton
                label=format!("Remove check {}", index + 1)
                icon=icons::LuX
                look="small"
                on_press=remove
                attr:hidden=move || count.get() == 1 && clause.read().is_none()
            />
            <Show when=move || clause.read().is_some()>
                <div class="comparison">{check.comparison()} {check.operand()}</div>
                {check.if_empty(condition)}
            </Show>
            {move || check.menu.get().and_then(|menu| untrack(|| check.dialog(menu)))}
        </div>
    }
    .into_any()
}

impl Check {
    fn set(self, clause: Clause) {
        change(self.binding, |condition| {
            if let Some(row) = condition.rows.get_mut(self.index) {
                *row = Some(clause);
            }
        });
    }

    fn set_operand(self, operand: Option<Operand>) {
        if let Some(clause) = self.clause.get_untracked() {
            self.set(clause.against(operand, &self.data.get_untracked()));
        }
    }

    fn wanted(self) -> Wanted {
        let clause = self.clause.read();
        (clause.as_ref()).map_or(Wanted::Nothing, |clause| clause.wanted(&self.data.read()))
    }

    fn own_operand(self) -> Option<Operand> {
        self.clause.read().as_ref()?.operand.clone()
    }

    fn focus_operand(self) {
        focus_in_row(self.binding, self.index, ".operand > :first-child");
    }

    fn data_button(self, label: Signal<Option<String>>, menu: Menu) -> AnyView {
        let content = move || match label.get() {
            Some(label) => view! { <span class="chip">{label}</span> }.into_any(),
            None => view! { <span class="muted">"Choose what to check"</span> }.into_any(),
        };
        view! {
            <button
                type="button"
                class="field data-button"
                aria-haspopup="dialog"
                on:click=move |_| self.menu.set(Some(menu))
            >
                {content}
                {icon(icons::LuChevronDown)}
            </button>
        }
        .into_any()
    }

    fn comparison(self) -> AnyView {
        let offered =
            Memo::new(move |_| Some(self.clause.read().as_ref()?.comparisons(&self.data.read())));
        let choose = move |event| {
            let place: usize = event_target_value(&event).parse().ok()?;
            let comparison = *offered.get_untracked()?.0.get(place)?;
            let clause = self.clause.get_untracked()?;
            self.set(clause.compared(comparison, &self.data.get_untracked()));
            Some(())
        };
        let options = move || {
            let (offered, own) = offered.get().unwrap_or_default();
            let labels = offered
                .into_iter()
                .map(|comparison| comparison.label)
                .enumerate();
            labels
                .map(|(place, label)| {
                    view! { <option value=place prop:selected=place == own>{label}</option> }
                })
                .collect_view()
        };
        view! {
            <select class="field" aria-label="Comparison" on:change=move |event| _ = choose(event)>
                {options}
            </select>
        }
        .into_any()
    }

    fn operand(self) -> AnyView {
        #[derive(Clone, PartialEq)]
        enum Control {
            Data,
            List(Vec<String>),
            /// With what it suggests.
            Box(Vec<String>),
        }
        let control = Memo::new(move |_| {
            let (clause, data, wanted) = (self.clause.get()?, self.data.read(), self.wanted());
            let choices = clause.choices(&data);
            Some(match clause.operand {
                _ if wanted == Wanted::Nothing => return None,
                Some(Operand::Data(_)) => Control::Data,
                _ if !choices.is_empty() && (data.is_closed || wanted == Wanted::Boolean) => {
                    Control::List(choices)
                }
                _ => Control::Box(choices),
            })
        });
        let use_data = move || {
            view! {
                <IconButton
                    label="Compare with data"
                    icon=icons::LuBraces
                    look="small"
                    on_press=move || self.menu.set(Some(Menu::Operand))
                />
            }
        };
        let draw = move |control| match control {
            Control::Data => self.data_operand(),
            Control::List(choices) => (self.list(choices), use_data()).into_any(),
            Control::Box(choices) => {
                let (input, advice) = self.text_box(choices);
                (input, use_data(), advice).into_any()
            }
        };
        let content = move || {
            let control = control.get()?;
            Some(view! { <div class="operand">{untrack(|| draw(control))}</div> })
        };
        content.into_any()
    }

    fn if_empty(self, condition: Memo<Option<Condition>>) -> AnyView {
        let fails = Memo::new(move |_| {
            (condition.read().as_ref()?).fails_if_empty(self.index, &self.data.read())
        });
        let choose = move |event| {
            if let Some(clause) = self.clause.get_untracked() {
                self.set(clause.failing_if_empty(event_target_checked(&event)));
            }
        };
        view! {
            <label class="if-empty" hidden=move || fails.get().is_none()>
                <input type="checkbox" prop:checked=move || fails.get() == Some(true) on:change=choose />
                "Fail this step if the data is empty"
            </label>
        }
        .into_any()
    }

    fn data_operand(self) -> AnyView {
        let label = Signal::derive(move || Some(self.own_operand()?.typed()));
        let clear = move || {
            self.set_operand(None);
            self.focus_operand();
        };
        view! {
            {self.data_button(label, Menu::Operand)}
            <IconButton
                label="Add days"
                icon=icons::LuCalendarPlus
                look="small"
                on_press=move || self.menu.set(Some(Menu::Days))
                attr:hidden=move || self.wanted() != Wanted::Date
            />
            <IconButton label="Type a value instead" icon=icons::LuType look="small" on_press=clear />
        }
        .into_any()
    }

    fn list(self, choices: Vec<String>) -> AnyView {
        let options = move || {
            let own = self.own_operand().map(|operand| operand.typed());
            let stray = own.clone().filter(|own| !choices.contains(own));
            let option = |choice: String| {
                let is_own = Some(&choice) == own.as_ref();
                view! { <option value=choice.clone() prop:selected=is_own>{choice.clone()}</option> }
            };
            view! {
                <option value="" prop:selected=own.is_none()>"Choose…"</option>
                {choices.iter().cloned().chain(stray).map(option).collect_view()}
            }
        };
        let choose = move |event| {
            self.set_operand(untrack(|| self.wanted()).read(&event_target_value(&event)))
        };
        view! { <select class="field" aria-label="Compared with" on:change=choose>{options}</select> }
            .into_any()
    }

    /// The box, and what is said below it.
    fn text_box(self, suggestions: Vec<String>) -> (AnyView, AnyView) {
        // An emptied box must still take a number, if it held one.
        let while_focused = RwSignal::new(None);
        let wanted = Memo::new(move |_| while_focused.get().unwrap_or_else(|| self.wanted()));
        let typed = RwSignal::new(self.own_operand().map_or(String::new(), |own| own.typed()));
        Effect::new(move |_| {
            let own = self.own_operand();
            if wanted.get().read(&typed.read_untracked()) != own {
                typed.set(own.map_or(String::new(), |own| own.typed()));
            }
        });
        let on_input = move |event| {
            typed.set(event_target_value(&event));
            self.set_operand(wanted.get_untracked().read(&typed.get_untracked()));
        };
        let is_unread = move || {
            wanted.get() == Wanted::Number
                && !typed.read().is_empty()
                && self.own_operand().is_none()
        };
        let list = unique_id();
        let option = |choice: String| view! { <option value=choice></option> };
        let input = view! {
            <input
                class="field"
                type=move || if wanted.get() == Wanted::Date { "date" } else { "text" }
                aria-label="Compared with"
                autocomplete="off"
                list=(!suggestions.is_empty()).then(|| list.clone())
                placeholder=move || if wanted.get() == Wanted::Number { "A number" } else { "Text" }
                prop:value=move || typed.try_get().unwrap_or_default()
                on:input=on_input
                on:focus=move |_| while_focused.set(Some(wanted.get_untracked()))
                on:blur=move |_| _ = while_focused.try_set(None)
            />
            <datalist id=list>{suggestions.into_iter().map(option).collect_view()}</datalist>
        };
        let advice = view! {
            <p class="muted" role="status">
                {move || is_unread().then_some("Type a number, such as 100 or 2.5.")}
            </p>
        };
        (input.into_any(), advice.into_any())
    }

    fn dialog(self, menu: Menu) -> Option<AnyView> {
        let (editor, wanted) = (self.binding.editor, self.wanted());
        let close = Callback::new(move |()| self.menu.set(None));
        Some(match menu {
            Menu::Subject => {
                let pick = move |Available { datum, data, .. }| {
                    self.set(match self.clause.get_untracked() {
                        Some(old) => old.moved_to(&self.data.get_untracked(), datum, &data),
                        None => Clause::about(datum, &data),
                    });
                    focus_in_row(self.binding, self.index, ".comparison > select");
                };
                data::picker(
                    editor,
                    "What to check",
                    |_| true,
                    Callback::new(pick),
                    close,
                )
            }
            Menu::Operand => {
                let pick = move |found: Available| {
                    self.set_operand(Some(wanted.data(found.datum, found.data.kind)));
                    self.focus_operand();
                };
                let fits = move |kind| wanted.accepts(kind);
                data::picker(editor, "Compare with", fits, Callback::new(pick), close)
            }
            Menu::Days => {
                let Operand::Data(datum) = self.own_operand()? else {
                    return None;
                };
                let apply = move |datum| self.set_operand(Some(Operand::Data(datum)));
                format::dialog(editor, datum, false, Callback::new(apply), close)
            }
        })
    }
}
