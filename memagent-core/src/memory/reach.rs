//! Which scopes a call may read, write and erase.

use crate::{Error, Result, Scope, Scopes};

/// The scope that a caller names and the limits of their credential, and what follows from both.
///
/// The default names no scope and has no limit. A [`UserMemory`](crate::UserMemory) has one, so only
/// a server without an engine needs its own.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Reach {
    named: Option<Scope>,
    /// The path of the branch that the caller is held to.
    held: Option<String>,
    read_only: bool,
}

impl Reach {
    /// Names the scope of later calls.
    ///
    /// # Errors
    ///
    /// [`Error::Forbidden`] outside the branch that it is held to. `*` means all of that branch.
    pub fn in_scope(mut self, mut scope: Scope) -> Result<Self> {
        if let Some(held) = &self.held {
            if scope.path().is_empty() {
                scope = format!("{held}/*").parse()?;
            } else if !self.admits(Some(scope.path())) {
                return Err(Error::Forbidden(format!("this key is held to the scope {held}")));
            }
        }
        self.named = Some(scope);
        Ok(self)
    }

    /// Holds later calls to a branch, which becomes their default. It can only ever narrow.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] for `*`; [`Error::Forbidden`] if it, or the scope named before, is outside.
    pub fn held_to(self, branch: Scope) -> Result<Self> {
        if branch.path().is_empty() {
            return Err(Error::invalid("scope must be a path such as work/api, to hold a key to"));
        }
        let held = Some(branch.path().to_owned());
        let narrowed = Self { named: None, held, ..self.clone().in_scope(branch)? };
        self.named.into_iter().try_fold(narrowed, Self::in_scope)
    }

    /// Refuses every later write.
    #[must_use]
    pub fn read_only(self) -> Self {
        Self { read_only: true, ..self }
    }

    /// Checks that the caller may change something.
    ///
    /// # Errors
    ///
    /// [`Error::Forbidden`] if they may only read.
    pub fn check_writable(&self) -> Result<()> {
        if self.read_only {
            return Err(Error::Forbidden("this key may only read".into()));
        }
        Ok(())
    }

    /// Returns the scope that writes go to, where `None` is the general memory.
    ///
    /// # Errors
    ///
    /// As for [`check_writable`](Self::check_writable); [`Error::Invalid`] if a branch was named.
    pub fn written(&self) -> Result<Option<&str>> {
        self.check_writable()?;
        if self.named.as_ref().is_some_and(Scope::is_branch) {
            return Err(Error::invalid("scope must name one place to write to, without `*`"));
        }
        Ok(self.path())
    }

    /// Tells whether it names a scope or is held to one.
    pub fn is_scoped(&self) -> bool {
        self.path().is_some()
    }

    /// Tells whether it is held to a branch.
    pub fn is_held(&self) -> bool {
        self.held.is_some()
    }

    /// Returns what a recall reads: the scope and those above it, or a branch. `None` is all.
    pub(crate) fn recalled(&self) -> Option<Scopes> {
        if self.named.as_ref().is_some_and(Scope::is_branch) {
            return self.listed();
        }
        let path = self.path().unwrap_or_default();
        let parents = path.match_indices('/').map(|(end, _)| &path[..end]);
        let lineage = [""].into_iter().chain(parents).chain(self.path());
        let exact = lineage.filter(|path| self.admits(Some(path))).map(String::from).collect();
        Some(Scopes { exact, prefix: None })
    }

    /// Tells whether a recall reads shared knowledge too, as all do but that of one branch alone.
    pub(crate) fn recalls_shared(&self) -> bool {
        !self.named.as_ref().is_some_and(Scope::is_branch) || self.path() == self.held.as_deref()
    }

    /// Returns what a listing shows: exactly the scope, or the branch. `None` is all.
    pub(crate) fn listed(&self) -> Option<Scopes> {
        match &self.named {
            Some(scope) if scope.is_branch() => self.path().map(Scopes::branch),
            _ => Some(Scopes::only(self.path())),
        }
    }

    /// Returns what a clear or an export covers, which without a scope is all within reach.
    pub(crate) fn covered(&self) -> Option<Scopes> {
        if self.named.is_some() { self.listed() } else { self.reachable() }
    }

    /// Returns what can be reached by id. `None` is all.
    pub(crate) fn reachable(&self) -> Option<Scopes> {
        self.held.as_deref().map(Scopes::branch)
    }

    /// Tells whether a memory in `scope` can be reached by id.
    pub(crate) fn admits(&self, scope: Option<&str>) -> bool {
        self.reachable().is_none_or(|scopes| scopes.contains(scope))
    }

    /// Keeps what may be written, for shared knowledge, which has no scopes.
    pub(crate) fn of_shared(&self, is_end_user: bool) -> Self {
        Self { read_only: self.read_only || self.is_held() || is_end_user, ..Self::default() }
    }

    /// Tells whether the caller named a scope.
    pub(crate) fn is_named(&self) -> bool {
        self.named.is_some()
    }

    /// Returns the scope that it names or is held to, or the root of that branch.
    pub(crate) fn path(&self) -> Option<&str> {
        let path = self.named.as_ref().map(Scope::path).or(self.held.as_deref());
        path.filter(|path| !path.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATHS: [&str; 6] = ["", "work", "work/api", "work/api/v2", "work/web", "workshop"];

    fn reach(held: &str, named: &str) -> Result<Reach> {
        let reach = held.parse().into_iter().try_fold(Reach::default(), Reach::held_to)?;
        named.parse().into_iter().try_fold(reach, Reach::in_scope)
    }

    fn among(scopes: Option<Scopes>) -> String {
        let is_in = |path: &&str| scopes.as_ref().is_none_or(|it| it.contains(Some(path)));
        PATHS.into_iter().filter(is_in).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn a_recall_reads_upwards_and_never_past_the_key() {
        for (held, named, want) in [
            ("", "", ""),
            ("", "work/api", "|work|work/api"),
            ("", "work/*", "work|work/api|work/api/v2|work/web"),
            ("", "*", &PATHS.join("|")),
            ("work/api", "", "work/api"),
            ("work/api", "work/api/v2", "work/api|work/api/v2"),
            ("work/api", "*", "work/api|work/api/v2"),
        ] {
            assert_eq!(among(reach(held, named).unwrap().recalled()), want, "{held} {named}");
        }
        assert_eq!(among(reach("work/api", "").unwrap().covered()), "work/api|work/api/v2");
    }

    #[test]
    fn a_key_names_nothing_outside_its_branch() {
        for named in ["work", "work/*", "work/web", "work/api2"] {
            assert!(matches!(reach("work/api", named), Err(Error::Forbidden(_))), "{named}");
        }
        assert!(reach("work/api", "").unwrap().held_to("work".parse().unwrap()).is_err());
    }
}
