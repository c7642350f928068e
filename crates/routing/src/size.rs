//! How hard a task looks from its words, before any outcome is known. A rule of thumb, which outcomes correct.

use std::sync::LazyLock;

use flowsmith_protocol::method::{ModelSize, TaskRole};
use foldhash::HashMap;

use crate::{
    task::Task,
    wording::{Key, phrase_key, phrases, units},
};

const EASY: &str = "typo,spelling,rename,bump,docstring,readme,changelog,whitespace,indentation,formatting,reformat,\
    one line,trivial,simple,tiny,minor,wording,unused import,add a comment,copyright,placeholder,\
    错别字,拼写,重命名,注释,文案,简单,格式化";
const HARD: &str = "distributed,concurrency,concurrent,race condition,deadlock,lock free,consensus,consistency,\
    intermittent,intermittently,memory leak,corruption,root cause,redesign,rewrite,overhaul,from scratch,entire,\
    whole codebase,across all,across the codebase,zero downtime,no downtime,backward compatible,monolith,multi region,\
    multi tenant,sharding,cryptography,compiler,complex,subtle,scalability,\
    分布式,并发,死锁,一致性,内存泄漏,重写,整个,复杂,高可用";

/// A task of so many words has several parts.
const LONG: usize = 50;

static SIGNS: LazyLock<HashMap<Key, i32>> = LazyLock::new(|| {
    let signs = |list: &'static str, sign| {
        list.split(',').map(move |phrase| (phrase_key(&units(phrase)), sign))
    };
    signs(EASY, -2).chain(signs(HARD, 1)).collect()
});

pub fn difficulty(task: &Task, role: TaskRole) -> ModelSize {
    let by_words: i32 = phrases(&task.units, |key| SIGNS.get(&key)).into_iter().sum();
    // Their mistakes are the ones that no check finds.
    let by_role = 2 * i32::from(matches!(role, TaskRole::Architect | TaskRole::SecurityAuditor));
    match by_words + by_role + i32::from(task.units.len() >= LONG) {
        ..=-2 => ModelSize::Small,
        -1..=1 => ModelSize::Medium,
        2.. => ModelSize::Large,
    }
}
