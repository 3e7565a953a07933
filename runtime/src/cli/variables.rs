//! The values of a Claude command's variables on a command line.

use include_commands_core::Place;
use include_commands_core::spec::{Spec, Variable};

pub(super) struct Variables {
    project_dir: Option<String>,
    session_id: Option<String>,
}

impl Variables {
    pub fn of(spec: &Spec) -> Self {
        let uses = |variable| {
            spec.claude.as_ref().is_some_and(|claude| claude.variables.contains(&variable))
        };
        Self {
            project_dir: uses(Variable::ProjectDir).then(project_dir).flatten(),
            session_id: uses(Variable::SessionId).then(new_session_id),
        }
    }

    pub fn place(&self) -> Place<'_> {
        Place {
            project_dir: self.project_dir.as_deref(),
            session_id: self.session_id.as_deref(),
            ..Place::NOWHERE
        }
    }
}

/// The root of the git checkout, or else the working directory.
pub(super) fn project_dir() -> Option<String> {
    let here = std::env::current_dir().ok()?;
    let checkout = here.ancestors().find(|folder| folder.join(".git").exists());
    Some(checkout.unwrap_or(&here).display().to_string())
}

/// Not `Uuid::new_v4`, which in a static program needs `/dev/urandom`. ring asks the kernel.
fn new_session_id() -> String {
    let random = ring::rand::generate(&ring::rand::SystemRandom::new());
    let bytes = random.map_or_else(|_| fastrand::u128(..).to_le_bytes(), |it| it.expose());
    uuid::Builder::from_random_bytes(bytes).into_uuid().to_string()
}
