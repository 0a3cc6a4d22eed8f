//! What a [`JobQueue`] can promise about whose job runs next.

use futures::future::join_all;

use super::fixtures::*;
use super::jobs::{LONG, NO_TIME, assert_idle, claim, enqueue, record};
use crate::{JobQueue, JobStatus, UserId};

async fn claim_for(queue: &dyn JobQueue, user: &UserId) -> Option<String> {
    queue.claim_for(user, LONG).await.unwrap().map(|(_, payload)| payload)
}

/// A worker can see whose jobs are due, and take any of them out of turn.
pub async fn due_users_can_be_served_in_any_order(queue: &dyn JobQueue) {
    let users = [user("ana").shared(), end_user("ana", "1"), user("bo")];
    for (user, payload) in users.iter().cycle().zip(["shared", "ana 1", "bo", "shared again"]) {
        enqueue(queue, user, payload).await;
    }
    assert_eq!(queue.due_users().await.unwrap(), users);
    assert_eq!(claim_for(queue, &users[2]).await.as_deref(), Some("bo"));
    assert_eq!(claim_for(queue, &user("ana")).await, None);

    let (first, _) = queue.claim_for(&users[0], LONG).await.unwrap().unwrap();
    assert_eq!(claim_for(queue, &users[0]).await, None);
    assert_eq!(queue.due_users().await.unwrap(), users[1..2]);
    queue.heartbeat(&first, NO_TIME).await.unwrap();
    assert_eq!(queue.due_users().await.unwrap(), users[..2]);
    assert_eq!(claim_for(queue, &users[0]).await.as_deref(), Some("shared"));
}

/// Racing workers never start two jobs of one user.
pub async fn racing_workers_take_one_job_of_a_user(queue: &dyn JobQueue) {
    let ana = user("ana");
    for payload in ["first", "second"] {
        enqueue(queue, &ana, payload).await;
    }
    let claims = join_all((0..8).map(|_| claim_for(queue, &ana))).await;
    assert_eq!(claims.into_iter().flatten().collect::<Vec<_>>(), ["first"]);
}

/// A job that is waiting out a delay starts afresh at once when it is retried.
pub async fn retrying_wakes_a_waiting_job(queue: &dyn JobQueue) {
    let ana = user("ana");
    let id = enqueue(queue, &ana, "first").await;
    queue.release(&claim(queue, LONG, "first").await, "throttled", Some(LONG)).await.unwrap();
    assert!(!queue.retry(&user("bo"), id).await.unwrap());
    assert_idle(queue).await;

    assert!(queue.retry(&ana, id).await.unwrap());
    let job = record(queue, &ana, id).await;
    assert_eq!((job.status, job.attempts, job.reason), (JobStatus::Queued, 0, None));
    claim(queue, LONG, "first").await;
}
