//! The dialog that says how a piece of data is shown, and adds days to a date.

use baton_frontend::browser::focus_soon;
use baton_frontend::ui::form::{FormDialog, choices, drop_down};
use baton_frontend::ui::{Tone, notice};
use baton_ide::forms::{DataKind, Datum, Format, Shift};
use leptos::prelude::*;

use super::super::state::Editor;
use super::samples::{Samples, local_now};

/// Without `has_formats` it is a date to compare with, and only days can be added.
pub fn dialog(
    editor: Editor,
    datum: Datum,
    has_formats: bool,
    on_apply: Callback<Datum>,
    on_close: Callback<()>,
) -> AnyView {
    let (draft, step) = (
        editor.document.last_parsed.get(),
        editor.selection.step.get(),
    );
    let data = editor.document.ask(&draft, |ide| {
        ide.data_types(step, std::slice::from_ref(&datum))
    });
    let kind = data.first().map_or(DataKind::Unknown, |data| data.kind);
    let mut formats = if has_formats {
        datum.formats(kind)
    } else {
        Vec::new()
    };
    let own = formats
        .iter()
        .position(|format| datum.in_format(format, datum.shift) == datum);
    let chosen = RwSignal::new(own.unwrap_or(formats.len()));
    formats.extend(own.is_none().then(|| Format {
        name: "As it is written",
        reading: datum.reading,
        style: datum.style.clone(),
        is_date: !has_formats || datum.shift.is_some(),
    }));
    let (days, unit) = match datum.shift {
        Some(Shift::Days(count)) => (count.to_string(), "days"),
        Some(Shift::WorkingDays(count)) => (count.to_string(), "working"),
        None => (String::new(), "working"),
    };
    let (days, unit) = (RwSignal::new(days), RwSignal::new(unit.to_owned()));
    let shift = Memo::new(move |_| match (days.read().trim(), unit.read().as_str()) {
        ("" | "0", _) => Ok(None),
        (count, "days") => (count.parse().map(|count| Some(Shift::Days(count))))
            .map_err(|_| "Type a whole number of days, such as 14 or -3."),
        (count, _) => (count.parse::<std::num::NonZeroU16>())
            .map(|count| Some(Shift::WorkingDays(count.get())))
            .map_err(|_| "Type a whole number of working days, from 1 up."),
    });
    let title = match has_formats {
        true => format!("Format “{}”", Datum::from(datum.source.clone()).label()),
        false => "Add days".to_owned(),
    };
    let (datum, formats) = (StoredValue::new(datum), StoredValue::new(formats));
    let is_date = move || formats.read_value()[chosen.get()].is_date;
    let result = move |index: usize| {
        (datum.read_value()).in_format(&formats.read_value()[index], shift.get().ok().flatten())
    };
    let samples = Samples::wanted();
    let option = move |index: usize| {
        let example = move || {
            let datum = result(index);
            samples
                .shown(&datum)
                .or_else(|| datum.example(&local_now()))
        };
        view! {
            <label>
                <input
                    type="radio"
                    name="format"
                    prop:checked=move || chosen.get() == index
                    on:change=move |_| chosen.set(index)
                />
                {formats.read_value()[index].name}
                " "
                <span class="muted">{example}</span>
            </label>
        }
    };
    let options = has_formats.then(|| {
        let options = (0..formats.read_value().len()).map(option).collect_view();
        view! { <div class="formats" role="radiogroup" aria-label="Show it as">{options}</div> }
    });
    let apply = move || {
        if !is_date() || shift.get().is_ok() {
            on_apply.run(result(chosen.get()));
            on_close.run(());
        }
    };
    let units = choices(&[("working", "working days"), ("days", "calendar days")]);
    let dialog = view! {
        <FormDialog title action="Apply" on_submit=move || untrack(apply) on_close>
            {options}
            <div class="added-days" hidden=move || !is_date()>
                <label for="added-days">"Add"</label>
                <input id="added-days" class="field" autocomplete="off" placeholder="0" bind:value=days />
                {drop_down(units, unit).attr("aria-label", "Kind of day")}
                <p class="muted">"Working days are Monday to Friday. Holidays count as working days."</p>
            </div>
            {move || shift.get().err().filter(|_| is_date()).map(|why| notice(Tone::Danger, why.to_owned()))}
        </FormDialog>
    };
    let dialog = dialog.into_any();
    focus_soon(".formats :checked");
    dialog
}
