"""The message of the commit that holds a worker's code. It is the worker's own, if the worker gave one."""

from fde_engine.attempts.task_folder import TaskFolder
from fde_engine.engagement.tasks import Task
from fde_engine.git import messages
from fde_engine.git.messages import Message
from fde_engine.git.worktree import Worktree
from fde_engine.limits import COMMIT_MESSAGE_CHARACTERS
from fde_engine.session.session import Session
from fde_engine.text import decode


def commit_message(session: Session, task: Task, folder: TaskFolder, worktree: Worktree) -> Message:
    """The file that the task names comes first, and then the messages of any commits that the worker made."""
    written = decode(folder.written(folder.commit_message)) or ""
    given = messages.parse("\n\n".join([written, *worktree.messages()])[:COMMIT_MESSAGE_CHARACTERS])
    is_prototype = task.kind == "prototype"
    title = "Prototype for the plan's checks" if is_prototype else session.engagement.by_id[task.id].title
    if worktree.repo.is_conventional:
        message = given or Message(title)
        kind = "fix" if message.subject.lower().startswith("fix") else "feat"
        return messages.as_conventional(message, "chore" if is_prototype else kind)
    return given or Message(title if is_prototype else f"{task}: {title}")
