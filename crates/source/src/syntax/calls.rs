//! Calls of functions and constructors.

use tree_sitter::Node;

use super::{Syntax, child, descendants, is_word, line_of, parts, simple_name};

pub struct Call<'t> {
    pub node: Node<'t>,
    /// The dotted name before the arguments, such as `Trace.beginSection`.
    pub callee: String,
    pub line: u32,
    pub arguments: Vec<Node<'t>>,
    /// Kotlin's trailing lambda.
    pub lambda: Option<Node<'t>>,
}

impl Call<'_> {
    pub fn name(&self) -> &str {
        simple_name(&self.callee)
    }

    /// The last name before the dot, or the empty string.
    pub fn receiver(&self) -> &str {
        self.callee.rsplit('.').nth(1).unwrap_or_default()
    }
}

impl Syntax<'_> {
    pub fn calls(&self) -> impl Iterator<Item = Call<'_>> {
        self.nodes().filter_map(|node| self.call(node))
    }

    pub fn calls_in<'t>(&'t self, node: Node<'t>) -> impl Iterator<Item = Call<'t>> {
        descendants(node).filter_map(|node| self.call(node))
    }

    pub fn call<'t>(&self, node: Node<'t>) -> Option<Call<'t>> {
        let (name_ends, list, lambda) = match node.kind() {
            "call_expression" => {
                let suffix = child(node, "call_suffix")?;
                // `f(x) { }` may parse as a call of `f(x)`, which then holds the lambda.
                let outer = || node.next_named_sibling().filter(|n| n.kind() == "call_suffix");
                let lambda = trailing_lambda(suffix).or_else(|| trailing_lambda(outer()?));
                (parts(node).next()?, child(suffix, "value_arguments"), lambda)
            }
            "method_invocation" => {
                (node.child_by_field_name("name")?, node.child_by_field_name("arguments"), None)
            }
            "object_creation_expression" => {
                (node.child_by_field_name("type")?, node.child_by_field_name("arguments"), None)
            }
            _ => return None,
        };
        let callee = dotted_tail(self.text.get(node.start_byte()..name_ends.end_byte())?);
        let line = list.or(lambda).map_or(line_of(node), line_of);
        let arguments = list.into_iter().flat_map(parts).filter_map(value).collect();
        (!callee.is_empty()).then_some(Call { node, callee, line, arguments, lambda })
    }
}

fn trailing_lambda(suffix: Node<'_>) -> Option<Node<'_>> {
    child(child(suffix, "annotated_lambda")?, "lambda_literal")
}

/// An argument without its label.
fn value(argument: Node<'_>) -> Option<Node<'_>> {
    if argument.kind() == "value_argument" { parts(argument).last() } else { Some(argument) }
}

/// The dotted name that ends the text, across `?.` and line breaks.
fn dotted_tail(text: &str) -> String {
    let mut names = Vec::new();
    let mut rest = text;
    loop {
        let before = rest.trim_end_matches(is_word);
        if before.len() == rest.len() {
            break;
        }
        names.push(&rest[before.len()..]);
        let Some(receiver) = before.trim_end().strip_suffix('.') else { break };
        rest = receiver.trim_end_matches(['?', '!']).trim_end();
    }
    names.reverse();
    names.join(".")
}
