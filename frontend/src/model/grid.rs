//! A list as rows and columns of text.

use serde_json::{Map, Value};

use super::format::plain;

/// A longer list is typed as JSON, which stays quick.
pub const MOST_ROWS: usize = 200;
pub const MOST_COLUMNS: usize = 20;

#[derive(Debug, Clone, PartialEq)]
pub struct Grid {
    /// Whether each row is a record. If not, there is one column, and each row is a value.
    pub has_names: bool,
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<String>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Column {
    pub name: String,
    /// It came with text that would pass for numbers, such as postcodes.
    is_text: bool,
}

fn typed(cell: &str) -> Option<Value> {
    let value: Value = serde_json::from_str(cell).ok()?;
    (value.is_number() || value.is_boolean()).then_some(value)
}

impl Grid {
    /// For a list of plain values, or of records of them.
    pub fn of(items: &[Value]) -> Option<Self> {
        let has_names = items.first().is_some_and(Value::is_object);
        let mut names = Vec::from_iter((!has_names).then_some(""));
        for item in items.iter().filter(|_| has_names) {
            for name in item.as_object()?.keys() {
                if names.len() <= MOST_COLUMNS && !names.contains(&name.as_str()) {
                    names.push(name);
                }
            }
        }
        if items.len() > MOST_ROWS || !(1..=MOST_COLUMNS).contains(&names.len()) {
            return None;
        }
        let mut columns = Vec::new();
        let mut rows = vec![Vec::new(); items.len()];
        for name in names {
            let mut is_text = false;
            for (row, item) in rows.iter_mut().zip(items) {
                let value = if has_names { &item[name] } else { item };
                is_text |= value.as_str().and_then(typed).is_some();
                row.push(match value {
                    Value::Array(_) | Value::Object(_) => return None,
                    Value::Null => String::new(),
                    other => plain(other),
                });
            }
            let name = name.to_owned();
            columns.push(Column { name, is_text });
        }
        Some(Self {
            has_names,
            columns,
            rows,
        })
    }

    /// From JSON, with at least one row to type in. A cell has one line.
    pub fn read(text: &str) -> Option<Self> {
        let text = if text.trim().is_empty() { "[]" } else { text };
        let mut grid = Self::of(&serde_json::from_str::<Vec<Value>>(text).ok()?)?;
        if grid.rows.is_empty() {
            grid.add_row();
        }
        let has_lines = grid.rows.iter().flatten().any(|cell| cell.contains('\n'));
        (!has_lines).then_some(grid)
    }

    pub fn add_row(&mut self) {
        if self.rows.len() < MOST_ROWS {
            self.rows.push(vec![String::new(); self.columns.len()]);
        }
    }

    pub fn remove_row(&mut self, row: usize) {
        self.rows
            .drain(row.min(self.rows.len())..(row + 1).min(self.rows.len()));
        if self.rows.is_empty() {
            self.add_row();
        }
    }

    pub fn add_column(&mut self) {
        if self.columns.len() < MOST_COLUMNS {
            self.has_names = true;
            self.columns.push(Column::default());
            self.rows.iter_mut().for_each(|row| row.push(String::new()));
        }
    }

    pub fn remove_column(&mut self, column: usize) {
        if column < self.columns.len() && self.columns.len() > 1 {
            self.columns.remove(column);
            self.rows.iter_mut().for_each(|row| _ = row.remove(column));
            self.has_names = self.columns.len() > 1 || !self.columns[0].name.is_empty();
        }
    }

    /// Fills cells from this one on with lines and tabs, as a spreadsheet copies them. It changes
    /// nothing, and gives false, if they do not fit.
    pub fn paste(&mut self, (top, left): (usize, usize), text: &str) -> bool {
        let lines: Vec<Vec<_>> = text
            .lines()
            .map(|line| line.split('\t').collect())
            .collect();
        let width = lines.iter().map(Vec::len).max().unwrap_or(0);
        if top + lines.len() > MOST_ROWS || left + width > MOST_COLUMNS {
            return false;
        }
        (self.columns.len()..left + width).for_each(|_| self.add_column());
        (self.rows.len()..top + lines.len()).for_each(|_| self.add_row());
        for (row, line) in self.rows[top..].iter_mut().zip(lines) {
            for (cell, text) in row[left..].iter_mut().zip(line) {
                text.clone_into(cell);
            }
        }
        true
    }

    /// The name that a column's values go under. No two are the same.
    pub fn name(&self, column: usize) -> String {
        let own = self.columns.get(column).map_or("", |own| own.name.trim());
        let mut earlier = self.columns.iter().take(column);
        match own {
            "" => format!("column{}", column + 1),
            _ if earlier.any(|other| other.name.trim() == own) => format!("{own}{}", column + 1),
            _ => own.to_owned(),
        }
    }

    /// Empty rows are left out. A column holds numbers, or true and false, only if all its cells do.
    pub fn items(&self) -> Vec<Value> {
        let is_empty = |cell: &String| cell.trim().is_empty();
        let rows: Vec<_> = (self.rows.iter().filter(|row| !row.iter().all(is_empty))).collect();
        let is_typed = |(place, column): (usize, &Column)| {
            let mut cells = rows.iter().map(|row| &row[place]);
            !column.is_text && cells.all(|cell| is_empty(cell) || typed(cell).is_some())
        };
        let is_typed: Vec<bool> = self.columns.iter().enumerate().map(is_typed).collect();
        let value = |row: &[String], column: usize| match is_typed[column] {
            true => typed(&row[column]).unwrap_or_default(),
            false => row[column].as_str().into(),
        };
        let item = |row: &&Vec<String>| match self.has_names {
            true => {
                let fields = (0..row.len()).map(|column| (self.name(column), value(row, column)));
                Map::from_iter(fields).into()
            }
            false => value(row, 0),
        };
        rows.iter().map(item).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn items(grid: &Grid) -> Value {
        grid.items().into()
    }

    #[test]
    fn a_list_comes_back_as_it_went_in() {
        for list in [
            json!([]),
            json!(["a", "b"]),
            json!([1, 2.5]),
            json!([{"code": "123", "count": 2, "paid": true}, {"code": "9", "count": null, "paid": false}]),
        ] {
            assert_eq!(items(&Grid::read(&list.to_string()).unwrap()), list);
        }
    }

    #[test]
    fn what_a_grid_cannot_hold_is_refused() {
        for text in [
            "{}",
            "[[1]]",
            r#"[{"a": {}}]"#,
            r#"[{"a": 1}, 2]"#,
            r#"[1, {"a": 1}]"#,
            "[{}]",
            r#"["a\nb"]"#,
            "[1,",
        ] {
            assert_eq!(Grid::read(text), None, "{text}");
        }
    }

    #[test]
    fn pasted_cells_grow_the_grid_and_each_column_has_one_type() {
        let mut grid = Grid::read("").unwrap();
        assert!(grid.paste((0, 0), "Pen\t2\t007\r\n\t\t\r\nInk\t1.5\t8\r\n"));
        grid.columns[0].name = "item".to_owned();
        grid.columns[1].name = "item".to_owned();
        assert_eq!(
            items(&grid),
            json!([{"item": "Pen", "item2": 2, "column3": "007"}, {"item": "Ink", "item2": 1.5, "column3": "8"}])
        );
        let before = grid.clone();
        assert!(!grid.paste((1, 0), &"x\n".repeat(MOST_ROWS)));
        assert_eq!(grid, before);
    }
}
