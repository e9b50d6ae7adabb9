//! A list that is typed as rows and columns, and kept as JSON text.

use leptos::ev::{Event, KeyboardEvent};
use leptos::prelude::*;
use serde_json::Value;
use wasm_bindgen::{JsCast, JsValue};

use super::button::{Button, IconButton};
use super::icon::icons;
use super::toast::toast;
use crate::browser::{focus_soon, unique_id};
use crate::model::grid::{Grid, MOST_COLUMNS, MOST_ROWS};

#[derive(Clone, Copy)]
struct Sheet {
    id: StoredValue<String>,
    name: StoredValue<String>,
    text: RwSignal<String>,
    /// Absent while the list is typed as JSON.
    grid: RwSignal<Option<Grid>>,
    /// If so, a grid that is emptied is an empty list, and not an input left out.
    has_default: bool,
}

/// One that no grid can hold is typed as JSON.
pub fn list_grid(name: &str, text: RwSignal<String>, has_default: bool) -> AnyView {
    let grid = RwSignal::new(Grid::read(&text.read_untracked()));
    let sheet = Sheet {
        id: StoredValue::new(unique_id()),
        name: StoredValue::new(name.to_owned()),
        text,
        grid,
        has_default,
    };
    let shape = Memo::new(move |_| {
        let grid = grid.read();
        let grid = grid.as_ref()?;
        Some((grid.rows.len(), grid.columns.len(), grid.has_names))
    });
    let content = move || match shape.get() {
        Some(shape) => untrack(|| sheet.table(shape)),
        None => untrack(|| sheet.json()),
    };
    view! {
        <div class="list-grid" role="group" aria-label=name.to_owned() tabindex="-1">
            <div id=sheet.id.get_value()>{content}</div>
        </div>
    }
    .into_any()
}

fn pasted_text(event: &Event) -> Option<String> {
    let data = js_sys::Reflect::get(event, &"clipboardData".into()).ok()?;
    let read = js_sys::Reflect::get(&data, &"getData".into()).ok()?;
    let read: js_sys::Function = read.dyn_into().ok()?;
    read.call1(&data, &JsValue::from("text")).ok()?.as_string()
}

impl Sheet {
    fn edit(self, change: impl FnOnce(&mut Grid)) {
        if let Some(grid) = &mut *self.grid.write() {
            change(grid);
            self.text.set(match grid.items() {
                items if items.is_empty() && !self.has_default => String::new(),
                items => Value::from(items).to_string(),
            });
        }
    }

    fn read(self, read: impl FnOnce(&Grid) -> Option<String>) -> String {
        self.grid.read().as_ref().and_then(read).unwrap_or_default()
    }

    fn focus(self, selector: &str) {
        focus_soon(format!("#{} {selector}", self.id.read_value()));
    }

    fn focus_cell(self, row: usize, column: usize) {
        self.focus(&format!("[data-cell='{row} {column}']"));
    }

    fn json(self) -> AnyView {
        let as_grid = move || {
            self.grid.set(Grid::read(&self.text.read_untracked()));
            self.focus_cell(0, 0);
        };
        let is_unfit = Signal::derive(move || Grid::read(&self.text.read()).is_none());
        let label = format!("{} as JSON", self.name.read_value());
        view! {
            <textarea class="field code" rows="2" aria-label=label bind:value=self.text></textarea>
            <div class="list-grid-tools">
                <Button label="Edit as a grid" look="quiet small" disabled=is_unfit on_press=as_grid />
            </div>
        }
        .into_any()
    }

    fn table(self, (rows, columns, has_names): (usize, usize, bool)) -> AnyView {
        let row = move |row: usize| {
            let remove = move || {
                self.edit(|grid| grid.remove_row(row));
                self.focus_cell(row.min(rows.saturating_sub(2)), 0);
            };
            view! {
                <tr>
                    {(0..columns).map(|column| self.cell(row, column, rows)).collect_view()}
                    <td class="list-grid-end">
                        <IconButton label=format!("Remove row {}", row + 1) icon=icons::LuX look="small" on_press=remove />
                    </td>
                </tr>
            }
        };
        let head = has_names.then(|| {
            let headings = (0..columns).map(|column| self.heading(column, columns));
            view! { <thead><tr>{headings.collect_view()}<td></td></tr></thead> }
        });
        let add_row = move || {
            self.edit(Grid::add_row);
            self.focus_cell(rows, 0);
        };
        let add_column = move || {
            self.edit(Grid::add_column);
            self.focus(&format!(
                "[data-heading='{}']",
                if has_names { columns } else { 0 }
            ));
        };
        let as_json = move || {
            self.grid.set(None);
            self.focus("textarea");
        };
        let (is_long, is_wide) = (rows == MOST_ROWS, columns == MOST_COLUMNS);
        view! {
            <div class="list-grid-cells">
                <table>{head}<tbody>{(0..rows).map(row).collect_view()}</tbody></table>
            </div>
            <div class="list-grid-tools">
                <Button label="Add row" icon=icons::LuPlus look="quiet small" disabled=is_long on_press=add_row />
                <Button label="Add column" icon=icons::LuPlus look="quiet small" disabled=is_wide on_press=add_column />
                <Button label="Edit as JSON" look="quiet small" on_press=as_json />
            </div>
        }
        .into_any()
    }

    fn heading(self, column: usize, columns: usize) -> AnyView {
        let rename = move |event| {
            self.edit(|grid| {
                if let Some(own) = grid.columns.get_mut(column) {
                    own.name = event_target_value(&event);
                }
            })
        };
        let remove = move || {
            self.edit(|grid| grid.remove_column(column));
            self.focus_cell(0, column.saturating_sub(1));
        };
        let label = format!("Remove column {}", column + 1);
        view! {
            <th>
                <div>
                    <input
                        autocomplete="off"
                        data-heading=column
                        aria-label=format!("Name of column {}", column + 1)
                        placeholder=format!("column{}", column + 1)
                        prop:value=move || self.read(|grid| Some(grid.columns.get(column)?.name.clone()))
                        on:input=rename
                        on:keydown=move |event| self.go_down(&event, 0, column)
                    />
                    {(columns > 1).then(|| view! { <IconButton label icon=icons::LuX look="small" on_press=remove /> })}
                </div>
            </th>
        }
        .into_any()
    }

    /// Enter moves as it does in a spreadsheet, and does not send the form.
    fn go_down(self, event: &KeyboardEvent, row: usize, column: usize) {
        if event.key() == "Enter" && !event.is_composing() {
            event.prevent_default();
            self.focus_cell(row, column);
        }
    }

    fn cell(self, row: usize, column: usize, rows: usize) -> AnyView {
        let label = move || {
            self.read(|grid| {
                let name = grid.has_names.then(|| grid.name(column));
                Some(format!(
                    "{}, row {}",
                    name.unwrap_or_else(|| self.name.get_value()),
                    row + 1
                ))
            })
        };
        let type_in = move |event| {
            self.edit(|grid| {
                if let Some(cell) = grid.rows.get_mut(row).and_then(|row| row.get_mut(column)) {
                    *cell = event_target_value(&event);
                }
            })
        };
        let on_key = move |event: KeyboardEvent| {
            if event.key() == "Enter" && !event.is_composing() && row + 1 == rows {
                self.edit(Grid::add_row);
            }
            self.go_down(&event, row + 1, column);
        };
        let paste = move |event: Event| {
            if let Some(text) = pasted_text(&event).filter(|text| text.contains(['\t', '\n'])) {
                event.prevent_default();
                self.edit(|grid| {
                    if !grid.paste((row, column), &text) {
                        toast(format!(
                            "A grid holds {MOST_ROWS} rows and {MOST_COLUMNS} columns at most."
                        ));
                    }
                });
                self.focus_cell(row, column);
            }
        };
        view! {
            <td>
                <input
                    class="field"
                    autocomplete="off"
                    data-cell=format!("{row} {column}")
                    aria-label=label
                    prop:value=move || self.read(|grid| grid.rows.get(row)?.get(column).cloned())
                    on:input=type_in
                    on:keydown=on_key
                    on:paste=move |event| paste(event.unchecked_into())
                />
            </td>
        }
        .into_any()
    }
}
