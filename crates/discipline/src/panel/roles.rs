//! The eight roles, and which of them sit for a kind of task.

use flowsmith_protocol::TaskKind;
use serde::Serialize;

use crate::{draft::id_key, markdown::short};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Seat {
    pub id: String,
    pub name: String,
    pub focus: String,
}

/// Each name, the other words for it, and its focus. The codes count from R01.
const ROLES: [(&str, &str, &str); 8] = [
    (
        "architect",
        "architecture 架构 架构师",
        "Where the boundaries between modules lie, which way dependencies point, and what debt this leaves to the next change.",
    ),
    (
        "security",
        "安全",
        "What an outsider can reach, who is allowed to do what, and where secrets and personal data travel.",
    ),
    (
        "performance",
        "perf 性能",
        "The paths that run most often, how work grows with the data, what is cached, and what happens under concurrent use.",
    ),
    (
        "domain",
        "business 领域 业务",
        "Whether the business rules are right in every case, and whether names mean what users mean by them.",
    ),
    (
        "operations",
        "ops devops 运维",
        "How it is deployed and rolled back, and how anyone would notice that it is failing.",
    ),
    (
        "qa",
        "quality testing 测试",
        "Whether each claim can be tested, whether the tests would catch a wrong version, and what existing behaviour may break.",
    ),
    (
        "frontend",
        "ux ui 前端",
        "What a user sees while it loads, is empty or fails, use by keyboard and screen reader, and where state lives.",
    ),
    (
        "data",
        "database 数据",
        "The schema, how existing rows migrate and come back, and what keeps the data consistent after a partial failure.",
    ),
];

const FOR_ALL: &str = "Also look for edge cases, untested assumptions, and steps that cannot be carried out as written.";

/// `roles` (codes or names) overrides `depth` (quick, basic or advanced).
pub fn seat(kind: TaskKind, depth: &str, roles: &[String]) -> Result<Vec<Seat>, String> {
    let count = match depth.trim().to_lowercase().as_str() {
        "quick" => 1,
        "" | "basic" => 3,
        "advanced" => 5,
        _ => {
            return Err(format!(
                "`{}` is not a depth. Use quick, basic or advanced.",
                short(depth, 40)
            ));
        }
    };
    let row = match kind {
        TaskKind::Backend => ["architect", "performance", "qa", "security", "domain"],
        TaskKind::Security => ["security", "architect", "qa", "domain", "operations"],
        TaskKind::Frontend => ["architect", "frontend", "domain", "qa", "performance"],
        TaskKind::Data => ["data", "architect", "qa", "performance", "domain"],
        TaskKind::Infrastructure => ["operations", "architect", "security", "performance", "qa"],
        TaskKind::Unknown => ["architect", "qa", "domain", "security", "performance"],
    };
    let named = roles
        .iter()
        .flat_map(|it| it.split(|it: char| it.is_whitespace() || ",;，、".contains(it)));
    let named: Vec<&str> = named.filter(|it| !it.is_empty()).collect();
    let mut seats = Vec::new();
    for name in if named.is_empty() { &row[..count] } else { &named[..] } {
        let seat = find(name).ok_or_else(|| {
            let all: Vec<_> =
                ROLES.iter().zip(1..).map(|(role, code)| format!("R0{code} {}", role.0)).collect();
            format!(
                "`{}` is not a role. Use a code or a name: {}.",
                short(name, 40),
                all.join(", ")
            )
        })?;
        if !seats.contains(&seat) {
            seats.push(seat);
        }
    }
    Ok(seats)
}

pub(super) fn find(word: &str) -> Option<Seat> {
    let key = id_key(word.trim());
    ROLES.iter().zip(1..).find_map(|(&(name, others, focus), code)| {
        (key == name || key == format!("r{code}") || others.split(' ').any(|it| it == key)).then(
            || Seat {
                id: format!("R0{code}"),
                name: name.into(),
                focus: format!("{focus} {FOR_ALL}"),
            },
        )
    })
}
