"""The part of bubblewrap that Pact uses, for machines that do not have it.

Three processes result. The launcher waits outside. Its child is process 1 of the new namespaces and
builds the file system; when that one exits, the kernel kills whatever is left. The third is the command.
"""

import fcntl
import os
import sys

from pactrun.sandbox.entry.kernel import (
    PR_SET_DUMPABLE,
    PR_SET_PDEATHSIG,
    SIGKILL,
    call,
    complain,
    exit_code,
    give_up_privileges,
    restore_signals,
)

# User, mount, process, network, IPC and host name.
NEW_NAMESPACES = 0x10000000 | 0x20000 | 0x20000000 | 0x40000000 | 0x8000000 | 0x4000000
MS_NOSUID, MS_NODEV, MS_NOEXEC, MS_BIND, MS_REC, MS_PRIVATE = 2, 4, 8, 0x1000, 0x4000, 0x40000
MNT_DETACH = 2
SYS_MOUNT_SETATTR, AT_FDCWD, AT_RECURSIVE, MOUNT_ATTR_RDONLY = 442, -100, 0x8000, 1
AF_INET, SOCK_DGRAM, SIOCSIFFLAGS, IFF_UP = 2, 2, 0x8914, 1
_SERVER = os.getpid()  # The fork server imports this module.

Mounts = list[tuple[str, list[str]]]


def mount(kind: str, target: str, options: str = "", flags: int = MS_NOSUID | MS_NODEV) -> None:
    os.makedirs(target, exist_ok=True)
    call("mount", kind, target, kind, flags, options)


def bind(source: str, target: str) -> None:
    if os.path.isdir(source):
        os.makedirs(target, exist_ok=True)
    elif not os.path.lexists(target):
        os.makedirs(os.path.dirname(target), exist_ok=True)
        os.close(os.open(target, os.O_CREAT, 0o444))
    if os.path.islink(target):
        raise OSError(f"{target} is a symbolic link, which cannot be a mount point")
    call("mount", source, target, None, MS_BIND | MS_REC, None)


def make_read_only(target: str, flags: int) -> None:
    attributes = MOUNT_ATTR_RDONLY.to_bytes(8, sys.byteorder) + bytes(24)
    call("syscall", SYS_MOUNT_SETATTR, AT_FDCWD, target, flags, attributes, len(attributes))


def make_dev(target: str) -> None:
    mount("tmpfs", target, "mode=755")
    for name in ("null", "zero", "full", "random", "urandom", "tty"):
        bind(f"/old/dev/{name}", f"{target}/{name}")
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        os.symlink(f"/proc/self/fd/{number}", f"{target}/{name}")
    os.symlink("/proc/self/fd", f"{target}/fd")
    os.symlink("pts/ptmx", f"{target}/ptmx")
    mount("devpts", f"{target}/pts", "newinstance,ptmxmode=0666,mode=620", MS_NOSUID | MS_NOEXEC)


def make_proc(target: str) -> None:
    mount("proc", target, flags=MS_NOSUID | MS_NODEV | MS_NOEXEC)
    for name in ("sysrq-trigger", "irq", "bus"):
        if os.path.exists(path := f"{target}/{name}"):
            bind(path, path)
            make_read_only(path, 0)


def layer(path: str) -> str:
    return "/old" + path.replace("\\", "\\\\").replace(",", "\\,").replace(":", "\\:")


def build_root(options: Mounts) -> None:
    """Assemble /new from /old, then make it the root and let go of everything else."""
    call("mount", None, "/", None, MS_REC | MS_PRIVATE, None)
    mount("tmpfs", "/tmp")
    os.mkdir("/tmp/old")
    call("pivot_root", "/tmp", "/tmp/old")
    mount("tmpfs", "/new", "mode=755")
    lowers: list[str] = []
    size = ""
    for option, words in options:
        target = "/new" + words[-1]
        match option:
            case "--ro-bind":
                bind("/old" + words[0], target)
                make_read_only(target, AT_RECURSIVE)
            case "--symlink":
                os.makedirs(os.path.dirname(target), exist_ok=True)
                os.symlink(words[0], target)
            case "--size":
                size = f",size={words[0]}"
            case "--tmpfs":
                mount("tmpfs", target, "mode=755" + size)
                size = ""
            case "--overlay-src":
                lowers.insert(0, layer(words[0]))
            case "--overlay":
                # Without `volatile`, unmounting would flush the whole file system after every step.
                folders = f"lowerdir={':'.join(lowers)},upperdir={layer(words[0])},workdir={layer(words[1])}"
                mount("overlay", target, f"{folders},userxattr,volatile")
            case "--bind":
                bind("/old" + words[0], target)
            case "--dev":
                make_dev(target)
            case "--proc":
                make_proc(target)
            case "--remount-ro":
                make_read_only(target, 0)
    os.chdir("/new")
    call("pivot_root", ".", ".")
    call("umount2", ".", MNT_DETACH)


def raise_loopback() -> None:
    descriptor = call("socket", AF_INET, SOCK_DGRAM, 0)
    fcntl.ioctl(
        descriptor, SIOCSIFFLAGS, b"lo".ljust(16, b"\0") + IFF_UP.to_bytes(2, sys.byteorder) + bytes(22)
    )
    os.close(descriptor)


def be_process_one(
    mounts: Mounts, command: list[bytes], env: dict[bytes, bytes], cwd: bytes, control: int | None
) -> int:
    call("prctl", PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0)
    umask = os.umask(0o022)
    build_root(mounts)
    os.umask(umask)
    raise_loopback()
    if control is not None:
        os.read(control, 1)
    give_up_privileges()
    call("prctl", PR_SET_DUMPABLE, 0, 0, 0, 0)  # The command must not get at process 1's descriptors.
    os.chdir(cwd)
    os.setsid()
    restore_signals()
    child = os.posix_spawn(command[0], command, env)
    while (ended := os.wait())[0] != child:
        pass
    return exit_code(ended[1])


def read_options(words: list[bytes]) -> Mounts:
    rest, arity = map(os.fsdecode, words), {"--ro-bind": 2, "--bind": 2, "--symlink": 2, "--overlay": 3}
    return [(option, [next(rest) for _ in range(arity.get(option, 1))]) for option in rest]


def main(
    mounts: list[bytes],
    command: list[bytes],
    env: dict[bytes, bytes],
    cwd: bytes,
    status: int,
    alive: int,
    control: int | None = None,
) -> int:
    """`alive` is only to be held. Given `control`, the command starts when that pipe is closed."""
    die_with_server()
    uid, gid = os.geteuid(), os.getegid()
    call("unshare", NEW_NAMESPACES)
    for name, text in (("setgroups", "deny"), ("uid_map", f"{uid} {uid} 1"), ("gid_map", f"{gid} {gid} 1")):
        with open(f"/proc/self/{name}", "wb", buffering=0) as file:
            file.write(text.encode())
    if (child := os.fork()) == 0:
        try:
            code = be_process_one(read_options(mounts), command, env, cwd, control)
            os.write(status, b'{"exit-code": %d}\n' % code)
        except Exception as error:
            code = complain(error)
        os._exit(code)
    os.write(status, b'{"child-pid": %d}\n' % child)
    return exit_code(os.waitpid(child, 0)[1])


def die_with_server() -> None:
    call("prctl", PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0)
    if os.getppid() != _SERVER:
        raise OSError("The engine has ended")
