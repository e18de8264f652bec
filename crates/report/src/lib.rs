//! The report and comparison formats, and their Markdown and HTML.
