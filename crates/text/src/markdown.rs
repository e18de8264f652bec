//! Markdown that reads well raw, and that foreign text cannot restructure.

use crate::inert;

/// Longer names are cut wherever they are shown.
pub const LONGEST_NAME: usize = 300;

/// Foreign text as plain inline text.
pub fn text(foreign: &str) -> String {
    let chars: Vec<char> = inert::line(foreign).chars().collect();
    let mut safe = String::with_capacity(foreign.len());
    for (at, &c) in chars.iter().enumerate() {
        let before = at.checked_sub(1).map(|i| chars[i]);
        let after = chars.get(at + 1).copied();
        let wordy = |c: Option<char>| c.is_some_and(char::is_alphanumeric);
        let escape = match c {
            '`' | '*' | '<' | '[' | '~' => true,
            '\\' => after.is_none_or(|next| next.is_ascii_punctuation()),
            '&' => after.is_some_and(|next| !next.is_whitespace()),
            '_' => !(wordy(before) && wordy(after)),
            '#' | '>' | '-' | '+' | '=' => at == 0,
            _ => false,
        };
        if escape {
            safe.push('\\');
        }
        safe.push(c);
    }
    safe
}

/// Like [`text`], where it cannot start a line and so a leading `#` or `-` is harmless.
pub fn mid_line(foreign: &str) -> String {
    text(&format!(" {foreign}")).split_off(1)
}

/// A foreign name as a code span, cut if huge.
pub fn code(foreign: &str) -> String {
    let name = inert::cut(foreign, LONGEST_NAME);
    let name = inert::line(&name);
    let longest_run = name.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let pad = if longest_run > 0 || name.is_empty() { " " } else { "" };
    format!("{fence}{pad}{name}{pad}{fence}")
}

/// A pipe table. Cells are inline Markdown: pass foreign text through [`text`] or [`code`].
/// A column whose cells are all `None` is left out.
pub struct Table {
    columns: Vec<(String, Align)>,
    rows: Vec<Vec<Option<String>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

impl Table {
    pub fn new(columns: &[(&str, Align)]) -> Self {
        let columns = columns.iter().map(|&(title, align)| (title.to_owned(), align)).collect();
        Self { columns, rows: Vec::new() }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = Option<String>>) {
        let mut cells: Vec<_> = cells.into_iter().collect();
        cells.resize(self.columns.len(), None);
        self.rows.push(cells);
    }

    pub fn render(&self) -> String {
        let shown: Vec<usize> = (0..self.columns.len())
            .filter(|&at| self.rows.is_empty() || self.rows.iter().any(|row| row[at].is_some()))
            .collect();
        let line = |cell: &dyn Fn(usize) -> String| {
            let cells: Vec<String> = shown.iter().map(|&at| cell(at)).collect();
            format!("| {} |\n", cells.join(" | "))
        };
        let mut table = line(&|at| self.columns[at].0.clone());
        table += &line(&|at| match self.columns[at].1 {
            Align::Left => "---".to_owned(),
            Align::Right => "--:".to_owned(),
        });
        for row in &self.rows {
            table += &line(&|at| row[at].as_deref().unwrap_or("—").replace('|', "\\|"));
        }
        table
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_open_markup() {
        assert_eq!(text("# <b>*x*</b> [a](b)\n"), r"\# \<b>\*x\*\</b> \[a](b)\n");
        assert_eq!(text("main_thread_block"), "main_thread_block");
    }

    #[test]
    fn code_outfences_backticks() {
        assert_eq!(code("a``b"), "``` a``b ```");
        assert_eq!(code(&"x".repeat(5000)).chars().count(), LONGEST_NAME + 2);
    }

    #[test]
    fn tables_escape_pipes_and_drop_empty_columns() {
        let mut table = Table::new(&[("a", Align::Left), ("b", Align::Right), ("c", Align::Left)]);
        table.row([Some(code("x|y")), None]);
        table.row([None, Some("1".to_owned())]);
        assert_eq!(table.render(), "| a | b |\n| --- | --: |\n| `x\\|y` | — |\n| — | 1 |\n");
    }
}
