//! Packages from npm that tests use.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

/// A folder under `tests`, with a `package.json` and its lock.
pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests")
        .join(name)
}

/// A folder in the target folder, where npm has installed that folder's packages.
pub fn installed(name: &str) -> PathBuf {
    // Tests that start together would install over one another.
    static INSTALLING: Mutex<()> = Mutex::new(());
    let _turn = INSTALLING.lock();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("npm-{name}"));
    let (lock, stamp) = (
        std::fs::read(source(name).join("package-lock.json")).unwrap(),
        folder.join("installed"),
    );
    if std::fs::read(&stamp).ok().as_ref() != Some(&lock) {
        std::fs::create_dir_all(&folder).unwrap();
        for file in ["package.json", "package-lock.json"] {
            std::fs::copy(source(name).join(file), folder.join(file)).unwrap();
        }
        let mut npm = Command::new("npm");
        npm.current_dir(&folder)
            .args(["ci", "--ignore-scripts", "--no-audit", "--silent"]);
        assert!(npm.status().expect("npm is needed").success());
        std::fs::write(stamp, lock).unwrap();
    }
    folder
}
