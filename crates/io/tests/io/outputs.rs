use std::{fs, io};

use setkern_io::{check_writable, csv_text_cell, write_atomically};

use crate::samples::{Folder, assert_refused};

fn entries(folder: &Folder) -> usize {
    fs::read_dir(folder.path()).unwrap().count()
}

#[test]
fn a_failed_write_keeps_the_older_file() {
    let folder = Folder::new();
    let path = folder.put("out.csv", "old");
    let failed = write_atomically(&path, |out| {
        out.write_all(&[b'x'; 200_000])?;
        out.flush()?;
        // This is what a kill at this moment would leave.
        assert_eq!(fs::read(&path)?, b"old");
        assert!(entries(&folder) <= 2);
        Err::<(), _>(io::Error::from(io::ErrorKind::StorageFull))
    });
    assert_refused(failed, &["cannot write", "out.csv"]);
    assert_eq!((fs::read(&path).unwrap(), entries(&folder)), (b"old".to_vec(), 1));

    write_atomically(&path, |out| out.write_all(b"new")).unwrap();
    assert_eq!((fs::read(&path).unwrap(), entries(&folder)), (b"new".to_vec(), 1));
}

#[test]
fn hopeless_targets_fail_early() {
    let folder = Folder::new();
    check_writable(folder.path().join("out.npy")).unwrap();
    assert_eq!(entries(&folder), 0);
    assert_refused(check_writable(folder.path().join("absent/out.npy")), &["does not exist"]);
    assert_refused(check_writable(folder.path()), &["is a folder"]);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    let mode = |name: &str| fs::metadata(folder.path().join(name)).unwrap().permissions().mode();
    let link = folder.path().join("link");
    symlink("real", &link).unwrap();
    write_atomically(&link, |out| out.write_all(b"first")).unwrap();
    folder.put("plain", "");
    assert_eq!(mode("real"), mode("plain"));

    fs::set_permissions(&link, fs::Permissions::from_mode(0o640)).unwrap();
    write_atomically(&link, |out| out.write_all(b"second")).unwrap();
    assert!(link.is_symlink());
    assert_eq!(mode("real") & 0o777, 0o640);
    assert_eq!(fs::read(folder.path().join("real")).unwrap(), b"second");

    fs::set_permissions(&link, fs::Permissions::from_mode(0o444)).unwrap();
    assert_refused(check_writable(&link), &["read-only"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_pipe_is_written_directly() {
    use std::os::fd::AsRawFd;

    let (reader, writer) = io::pipe().unwrap();
    write_atomically(format!("/dev/fd/{}", writer.as_raw_fd()), |out| out.write_all(b"x")).unwrap();
    drop(writer);
    assert_eq!(io::read_to_string(reader).unwrap(), "x");
}

#[test]
fn formulas_stay_text() {
    for same in ["oak", "-1", "+1", "-0.5", "-", "é 1.jpg", ""] {
        assert_eq!(csv_text_cell(same), same);
    }
    for formula in ["=1+1", "+1+1", "-1+2", "@SUM(A1)", " =1", "-inf"] {
        assert_eq!(csv_text_cell(formula), format!("'{formula}"));
    }
    assert_eq!(csv_text_cell("=A(\"x\",1)"), "\"'=A(\"\"x\"\",1)\"");
}
