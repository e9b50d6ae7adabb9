//! `/costs`: what models have cost, by day, workflow and person.

use baton_api::{Cost, Costs, Spending};
use baton_frontend::client;
use baton_frontend::model::format::{cost, count, number};
use baton_frontend::model::route::query;
use baton_frontend::state::Remote;
use baton_frontend::ui::form::{choices, open_drop_down};
use baton_frontend::ui::{Button, EmptyState, Tone, icons, notice, placeholder_while_outdated};
use leptos::prelude::*;

use crate::address::{self, parameter};
use crate::frame::{for_authors, frame};

const PERIODS: [(&str, &str); 4] = [
    ("7", "Last 7 days"),
    ("30", "Last 30 days"),
    ("90", "Last 90 days"),
    ("365", "Last year"),
];
const UNPRICED: &str = "Some calls had no price, so a cost with + is only the part that is known. An admin can give each model its prices under Settings; they count from then on.";

pub fn page() -> AnyView {
    let (stream, _) = for_authors();
    let (days, workflow) = (
        RwSignal::new(parameter("days").unwrap_or("30".to_owned())),
        RwSignal::new(parameter("workflow")),
    );
    Effect::new(move || {
        address::replace(&format!(
            "/costs{}",
            query(&[
                ("days", Some(&days.read())),
                ("workflow", workflow.read().as_deref())
            ])
        ));
    });
    let costs = Remote::<Costs>::new(move || {
        stream.track_history();
        Some(client::costs::report(
            &days.read(),
            workflow.read().as_deref(),
        ))
    });
    let tools = view! {
        <Show when=move || workflow.read().is_some()>
            <Button label="All workflows" icon=icons::LuX look="quiet" on_press=move || workflow.set(None) />
        </Show>
        {open_drop_down(choices(&PERIODS), days).add_any_attr(view! { <{..} aria-label="Period" /> })}
    };
    let title = Signal::derive(move || {
        let costs = costs.value.read();
        let only = costs
            .iter()
            .flat_map(|costs| &costs.workflows)
            .find(|own| Some(&own.id) == workflow.read().as_ref());
        only.map_or("Costs".to_owned(), |own| format!("Costs of {}", own.name))
    });
    let content = view! {
        <div class="costs">
            {placeholder_while_outdated(costs)}
            {move || costs.value.get().filter(|_| !costs.is_outdated()).map(|costs| report(costs, workflow))}
        </div>
    };
    frame(
        title,
        ("/".to_owned(), "Baton"),
        tools.into_any(),
        content.into_any(),
    )
}

fn amount(spent: &Spending) -> String {
    match (spent.cost, spent.has_unpriced) {
        (Cost::ZERO, true) => "unknown".to_owned(),
        (known, true) => format!("{}+", cost(known)),
        (known, false) => cost(known),
    }
}

fn report(
    Costs {
        total,
        days,
        workflows,
        people,
    }: Costs,
    chosen: RwSignal<Option<String>>,
) -> AnyView {
    if total.tokens == 0 && !total.has_unpriced {
        return view! { <EmptyState icon=icons::LuChartColumn title="Nothing spent" text="No model was called in this period." /> }.into_any();
    }
    // Where nothing has a price, tokens are all that there is to draw.
    let has_costs = total.cost > Cost::ZERO;
    let size = move |spent: &Spending| {
        if has_costs {
            spent.cost.0
        } else {
            spent.tokens
        }
    };
    view! {
        <dl class="figures">
            <div><dt>"Cost"</dt><dd>{amount(&total)}</dd></div>
            <div><dt>"Tokens"</dt><dd>{number(total.tokens)}</dd></div>
        </dl>
        {total.has_unpriced.then(|| notice(Tone::Neutral, UNPRICED.to_owned()))}
        {chart(&days, has_costs, size)}
        <div class="spenders">
            {table("Workflow", &workflows, size, Some(chosen))}
            {people.map(|people| table("Person", &people, size, None))}
        </div>
        <details>
            <summary class="muted">"Each day as a table"</summary>
            {table("Day", &Vec::from_iter(days.iter().rev().filter(|day| day.tokens > 0).cloned()), size, None)}
        </details>
    }
    .into_any()
}

fn share(part: u64, whole: u64) -> String {
    format!("{:.1}%", part as f64 / whole.max(1) as f64 * 100.0)
}

fn chart(days: &[Spending], has_costs: bool, size: impl Fn(&Spending) -> u64) -> AnyView {
    let highest = days.iter().map(&size).max().unwrap_or(0);
    let (title, top) = match has_costs {
        true => ("Cost by day", cost(Cost(highest))),
        false => ("Tokens by day", number(highest)),
    };
    let bar = |day: &Spending| {
        let facts = format!(
            "{}: {}, cost {}",
            day.name,
            count(day.tokens, "token"),
            amount(day)
        );
        view! { <div title=facts><span style:height=share(size(day), highest) class:spent={size(day) > 0}></span></div> }
    };
    let marks = [0, days.len() / 2, days.len().saturating_sub(1)].map(|place| {
        days.get(place)
            .map(|day| view! { <span>{day.name.clone()}</span> })
    });
    view! {
        <section class="chart">
            <h2>{title}</h2>
            <p class="muted">{top.clone()}</p>
            <div class="chart-bars" role="img" aria-label=format!("{title}. The highest is {top}.") class:dense={days.len() > 60}>
                {days.iter().map(bar).collect_view()}
            </div>
            <p class="chart-days muted">{marks}</p>
        </section>
    }
    .into_any()
}

/// With `chosen`, each name narrows the page to its row.
fn table(
    heading: &'static str,
    rows: &[Spending],
    size: impl Fn(&Spending) -> u64,
    chosen: Option<RwSignal<Option<String>>>,
) -> AnyView {
    let largest = rows.iter().map(&size).max().unwrap_or(0);
    let row = |spent: &Spending| {
        let (id, name) = (spent.id.clone(), spent.name.clone());
        let name = match chosen {
            Some(chosen) => view! { <button type="button" on:click=move |_| chosen.set(Some(id.clone()))>{name}</button> }.into_any(),
            None => name.into_any(),
        };
        view! {
            <tr>
                <th scope="row">{name} <span class="share" style:width=share(size(spent), largest)></span></th>
                <td>{number(spent.tokens)}</td>
                <td>{amount(spent)}</td>
            </tr>
        }
    };
    view! {
        <table class="spending">
            <thead><tr><th>{heading}</th><th>"Tokens"</th><th>"Cost"</th></tr></thead>
            <tbody>{rows.iter().map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}
