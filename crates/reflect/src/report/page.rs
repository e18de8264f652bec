//! Markdown that stays under a size limit, and says what it left out to do so.

use echolot_text::markdown::{self, Align, Table};
use echolot_text::{counted, inert};

use crate::excerpt::Excerpt;
use crate::moment::Moment;
use crate::session::Actor;

/// Leaves room for the lines that follow a printed report.
const MOST_BYTES: usize = 29_000;
/// Ever tighter: the rows of a table, and the characters of a quotation.
const LIMITS: [(usize, usize); 7] =
    [(100, 1800), (40, 1800), (20, 1800), (10, 900), (5, 600), (2, 300), (1, 100)];
const LONGEST_CELL: usize = 160;
const LONGEST_AGENT: usize = 24;

pub type Cells = Vec<Option<String>>;

pub struct Page {
    text: String,
    pub most_rows: usize,
    most_quoted: usize,
}

/// The fullest version of the page that fits.
pub fn fitted(write: impl Fn(&mut Page)) -> String {
    let mut text = String::new();
    for (most_rows, most_quoted) in LIMITS {
        let mut page = Page { text: String::new(), most_rows, most_quoted };
        write(&mut page);
        text = page.text;
        if text.len() <= MOST_BYTES {
            return text.trim_end().to_owned() + "\n";
        }
    }
    let end = text[..text.floor_char_boundary(MOST_BYTES)].rfind("\n\n").unwrap_or(0);
    format!("{}\n\nThe rest is cut here; the JSON has it.\n", &text[..end])
}

impl Page {
    pub fn paragraph(&mut self, text: impl AsRef<str>) {
        self.text += text.as_ref().trim_end();
        self.text += "\n\n";
    }

    pub fn heading(&mut self, title: &str) {
        self.paragraph(format!("## {title}"));
    }

    /// For our own lines, of which there are never many.
    pub fn list(&mut self, items: impl IntoIterator<Item = String>) {
        let list: String = items.into_iter().map(|item| format!("- {item}\n")).collect();
        if !list.is_empty() {
            self.paragraph(list);
        }
    }

    pub fn long_list<T>(&mut self, items: &[T], line: impl Fn(&T) -> String) {
        self.list(items.iter().take(self.most_rows).map(line));
        self.left_out(items.len(), "line");
    }

    /// A title that starts with `>` is a column of numbers. Without items there is no table.
    pub fn table<T>(&mut self, titles: &[&str], items: &[T], cells: impl Fn(&T) -> Cells) {
        if !items.is_empty() {
            self.paragraph(table(titles, items.iter().take(self.most_rows).map(cells)));
            self.left_out(items.len(), "row");
        }
    }

    pub fn left_out(&mut self, total: usize, noun: &str) {
        if let rest @ 1.. = total.saturating_sub(self.most_rows) {
            self.paragraph(format!(
                "Cut here: the JSON has {}.",
                counted(rest, &format!("more {noun}"))
            ));
        }
    }

    pub fn quote(&mut self, text: &Excerpt) {
        let text = inert::cut(text.as_str(), self.most_quoted);
        // Two spaces keep the line break.
        let lines = text
            .lines()
            .map(|line| format!("> {}", markdown::text(line.trim())).trim_end().to_owned());
        self.paragraph(lines.collect::<Vec<_>>().join("  \n"));
    }
}

pub fn table(titles: &[&str], rows: impl IntoIterator<Item = Cells>) -> String {
    let columns = titles.iter().map(|title| {
        title.strip_prefix('>').map_or((*title, Align::Left), |title| (title, Align::Right))
    });
    let mut table = Table::new(&columns.collect::<Vec<_>>());
    rows.into_iter().for_each(|row| table.row(row));
    table.render()
}

/// Foreign text as a short code span, or an empty cell.
pub fn code(text: &Excerpt) -> Option<String> {
    let one_line = text.as_str().split_whitespace().collect::<Vec<_>>().join(" ");
    (!one_line.is_empty()).then(|| markdown::code(&inert::cut(&one_line, LONGEST_CELL)))
}

pub fn agent(actor: &Actor) -> Option<String> {
    Some(markdown::text(&inert::cut(&actor.to_string(), LONGEST_AGENT)))
}

pub fn clock(at: Option<Moment>) -> Option<String> {
    at.map(Moment::clock)
}

pub fn plain(value: impl ToString) -> Option<String> {
    Some(value.to_string())
}
