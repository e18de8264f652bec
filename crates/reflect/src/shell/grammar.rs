//! tree-sitter's Bash grammar, with its faults worked around.

use std::cell::RefCell;

use tree_sitter::{Node, Parser, Tree};

use crate::pattern;

const MOST_HEREDOCS: usize = 16;
const MOST_REPAIRS: usize = 4;

pub fn tree(line: &str) -> Option<Tree> {
    thread_local! {
        static PARSER: RefCell<Parser> = RefCell::new({
            let mut parser = Parser::new();
            parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("a compatible grammar");
            parser
        });
    }
    let parse = |bytes: &[u8]| PARSER.with_borrow_mut(|parser| parser.parse(bytes, None));
    let mut bytes = tamed(line);
    let mut tree = parse(&bytes)?;
    for _ in 0..MOST_REPAIRS {
        let ends = if line.contains('\n') { missed_ends(&tree, line) } else { Vec::new() };
        if ends.is_empty() {
            break;
        }
        ends.into_iter().for_each(|at| bytes[at] = b';');
        tree = parse(&bytes)?;
    }
    Some(tree)
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

/// After a pipeline of three, the grammar can read the next lines as more arguments. These are the
/// places where such a command really ends.
fn missed_ends(tree: &Tree, line: &str) -> Vec<usize> {
    let (mut ends, mut pending) = (Vec::new(), vec![tree.root_node()]);
    while let Some(node) = pending.pop() {
        let parts = children(node);
        if matches!(node.kind(), "command" | "file_redirect") {
            let ends_line = |at: &usize| {
                line.get(*at..)
                    .is_some_and(|rest| pattern!(r"^(?:[ \t\r]*\n|[ \t]+#)").is_match(rest))
            };
            let inner = parts.iter().rev().skip(1).filter(|part| part.kind() != "comment");
            ends.extend(inner.map(Node::end_byte).filter(ends_line));
        }
        pending.extend(parts);
    }
    ends
}

/// The grammar's scanner is C: it indexes tables by character, and keeps open heredocs in a fixed
/// buffer. So it gets ASCII of the same length, and only a few heredocs with short delimiters.
fn tamed(line: &str) -> Vec<u8> {
    let plain = |byte: u8| if byte.is_ascii() && byte != 0 { byte } else { b'x' };
    let mut bytes: Vec<u8> = line.bytes().map(plain).collect();
    // It also loses a lone `-` before a redirection.
    for lone in pattern!(r" - +[0-9&]?[<>]").find_iter(line) {
        bytes[lone.start() + 1] = b'x';
    }
    let heredoc = pattern!(
        r#"^<<(?:<[^<]|-? *(?:'[ -&(-\[\]-~]{1,40}'|"[ !#-\[\]-~]{1,40}"|\\?[A-Za-z0-9_][!-\[\]-~]{0,39}[ \r\n]))"#
    );
    for (count, (at, _)) in line.match_indices("<<").enumerate() {
        if count >= MOST_HEREDOCS || !heredoc.is_match(&line[at..]) {
            bytes[at..at + 2].copy_from_slice(b"  ");
        }
    }
    bytes
}
