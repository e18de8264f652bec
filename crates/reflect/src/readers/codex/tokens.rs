//! A thread's tokens: a record for each response, or in older rollouts only a running total.

use std::collections::HashSet;

use crate::readers::draft::Draft;
use crate::readers::json::Raw;
use crate::session::Usage;

#[derive(Default)]
pub struct Tokens {
    /// A fork's total goes on from its parent's, and an older one repeats its parent's totals.
    pub is_fork: bool,
    has_records: bool,
    total: Option<Usage>,
}

impl Tokens {
    pub fn record(&mut self, draft: &mut Draft, response: &str, usage: Raw<'_>) {
        self.has_records = true;
        draft.response(response, usage_of(usage));
    }

    pub fn running_total(&mut self, draft: &mut Draft, info: Raw<'_>, seen: &mut HashSet<Usage>) {
        if self.has_records || !info.exists() {
            return;
        }
        let info = info.fields();
        let (total, last) =
            (usage_of(info.get("total_token_usage")), usage_of(info.get("last_token_usage")));
        let is_copy = !seen.insert(total) && self.is_fork;
        let spent = match self.total.replace(total) {
            Some(before) if before == total => return,
            _ if is_copy => return,
            Some(before) if before.tokens() <= total.tokens() => {
                total.combine(before, u64::saturating_sub)
            }
            None if !self.is_fork => total,
            _ => last,
        };
        draft.spend(Usage { messages: 1, ..spent });
    }
}

fn usage_of(usage: Raw<'_>) -> Usage {
    let usage = usage.fields();
    let cache_read = usage.get("cached_input_tokens").count();
    Usage {
        input: usage.get("input_tokens").count().saturating_sub(cache_read),
        cache_read,
        cache_create: usage.get("cache_write_input_tokens").count(),
        output: usage.get("output_tokens").count(),
        messages: 1,
    }
}
