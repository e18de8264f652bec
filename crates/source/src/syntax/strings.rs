//! String expressions, as far as they are known without running the code.

use tree_sitter::Node;

use echolot_text::Glob;

use super::{Language, Syntax, child, is_word, parts};

/// A name in full, or the fixed start of one that is finished at run time.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SectionName {
    pub fixed: String,
    pub templated: bool,
}

impl SectionName {
    pub fn matches(&self, slice: &str) -> bool {
        if self.templated { slice.starts_with(&self.fixed) } else { slice == self.fixed }
    }

    pub fn glob(&self) -> String {
        Glob::escape(&self.fixed) + if self.templated { "*" } else { "" }
    }

    /// Ends the fixed part where one of the placeholder characters first occurs.
    pub(crate) fn cut_at(mut self, placeholders: &[char]) -> Self {
        if let Some(at) = self.fixed.find(placeholders) {
            self.fixed.truncate(at);
            self.templated = true;
        }
        self
    }
}

impl<'a> Syntax<'a> {
    /// The value of a literal, or of a concatenation or `format` call that starts with one.
    pub fn string(&self, node: Node) -> Option<SectionName> {
        let mut later = Vec::new();
        let mut first = node;
        while matches!(first.kind(), "additive_expression" | "binary_expression") {
            child(first, "+")?;
            later.push(parts(first).last()?);
            first = parts(first).next()?;
        }
        let mut name = self.literal(first).or_else(|| self.formatted(first))?;
        for next in later.into_iter().rev() {
            match self.literal(next) {
                Some(more) if !name.templated => {
                    name.fixed += &more.fixed;
                    name.templated = more.templated;
                }
                _ => name.templated = true,
            }
        }
        Some(name)
    }

    fn formatted(&self, node: Node) -> Option<SectionName> {
        let call = self.call(node)?;
        let literal = if call.receiver() == "String" && call.name() == "format" {
            call.arguments.iter().take(2).find_map(|argument| self.literal(*argument))?
        } else {
            // Kotlin's grammar reads `"a" + f(x)` as a call of the sum.
            let receiver = parts(parts(node).next()?).next()?;
            SectionName { templated: true, ..self.literal(receiver)? }
        };
        Some(literal.cut_at(&['%']))
    }

    pub fn literal(&self, node: Node) -> Option<SectionName> {
        if node.kind() != "string_literal" {
            return None;
        }
        let source = self.text_of(node);
        let quote = if source.starts_with("\"\"\"") { "\"\"\"" } else { "\"" };
        let inner = source.strip_prefix(quote)?.strip_suffix(quote)?;
        let kotlin = self.language == Language::Kotlin;
        let mut fixed = String::new();
        let mut chars = inner.chars();
        while let Some(c) = chars.next() {
            let opens_template = |next: char| next == '{' || next == '_' || next.is_alphabetic();
            match c {
                '$' if kotlin && chars.as_str().starts_with(opens_template) => {
                    return Some(SectionName { fixed, templated: true });
                }
                '\\' if !(kotlin && quote.len() > 1) => fixed.extend(unescape(&mut chars)),
                _ => fixed.push(c),
            }
        }
        Some(SectionName { fixed, templated: false })
    }

    /// The text of an expression that is only a name, such as `Sections.LOAD`.
    pub fn reference(&self, node: Node) -> Option<&'a str> {
        let text = self.text_of(node);
        let dotted = text.chars().all(|c| is_word(c) || c == '.');
        (dotted && !text.starts_with(|c: char| c.is_ascii_digit())).then_some(text)
    }

    /// Each `const val` or `static final String` with its name and value.
    pub fn constants(&self) -> impl Iterator<Item = (Node<'_>, &'a str, String)> {
        self.nodes().filter_map(|node| {
            let (name, value) = match node.kind() {
                "property_declaration" if self.has_modifier(node, "const") => {
                    (parts(child(node, "variable_declaration")?).next()?, parts(node).last()?)
                }
                "variable_declarator" if self.is_java_constant(node.parent()?) => {
                    (node.child_by_field_name("name")?, node.child_by_field_name("value")?)
                }
                _ => return None,
            };
            let value = self.string(value).filter(|value| !value.templated)?;
            Some((node, self.text_of(name), value.fixed))
        })
    }

    fn is_java_constant(&self, field: Node) -> bool {
        field.kind() == "constant_declaration"
            || (self.has_modifier(field, "static") && self.has_modifier(field, "final"))
    }
}

fn unescape(chars: &mut std::str::Chars) -> Option<char> {
    match chars.next()? {
        'n' => Some('\n'),
        't' => Some('\t'),
        'r' => Some('\r'),
        'u' => {
            let digits: String = chars.take(4).collect();
            char::from_u32(u32::from_str_radix(&digits, 16).ok()?)
        }
        other => Some(other),
    }
}
