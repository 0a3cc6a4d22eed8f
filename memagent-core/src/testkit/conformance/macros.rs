//! Turning the checks into tests.

/// Makes one test of each check. The pattern takes `$fresh` apart into the check's arguments.
#[doc(hidden)]
#[macro_export]
macro_rules! __conformance_tests {
    ($fresh:expr, $parts:pat => $arguments:tt: $($check:ident)+) => {$(
        #[::tokio::test(flavor = "multi_thread", worker_threads = 2)]
        async fn $check() {
            let $parts = $fresh;
            $crate::testkit::conformance::$check $arguments.await;
        }
    )+};
}

/// Tests a [`VectorStore`](crate::VectorStore), given an expression for `(store, guard)`.
#[doc(hidden)]
#[macro_export]
macro_rules! __vector_store_tests {
    ($fresh:expr) => {
        $crate::__conformance_tests! {
            $fresh, (store, _guard) => (&store):
            other_embedders_are_refused
            rebinding_moves_to_another_width
            entries_round_trip_whole
            vectors_keep_half_precision
            put_replaces_an_entry_whole
            delete_removes_every_version
            revisions_rise
            stale_batches_conflict
            racing_writes_have_one_winner
            replayed_batches_change_nothing
            refused_batches_apply_nothing
            messages_are_numbered_by_session
            receipts_are_kept_until_revoked
            users_are_isolated
            erasure_removes_one_user
            erasure_fences_a_first_write
            get_keeps_the_order_asked
            pages_neither_skip_nor_repeat
            cursors_outlive_their_entries
            listings_filter_before_the_cut
            speakers_follow_the_memories
            users_are_listed_in_order
            unknown_users_find_nothing
            search_takes_the_nearest
            search_takes_the_best_by_keyword
            search_takes_from_named_dates
            search_takes_neighbouring_turns
            search_takes_important_facts
            search_filters_before_the_cut
            search_goes_back_in_time
            search_follows_every_write
            search_reads_one_revision
        }
    };
}
#[doc(inline)]
pub use __vector_store_tests as vector_store_tests;

/// Tests two handles on one database, given an expression for `(first, second, guard)`.
#[doc(hidden)]
#[macro_export]
macro_rules! __shared_store_tests {
    ($fresh:expr) => {
        $crate::__conformance_tests! {
            $fresh, (first, second, _guard) => (&first, &second):
            handles_see_each_other
            racing_bindings_have_one_winner
            rebinding_stops_other_handles
        }
    };
}
#[doc(inline)]
pub use __shared_store_tests as shared_store_tests;

/// Tests a store that is also a [`JobQueue`](crate::JobQueue), given an expression for
/// `(store, guard)`.
#[doc(hidden)]
#[macro_export]
macro_rules! __job_queue_tests {
    ($fresh:expr) => {
        $crate::__conformance_tests! {
            $fresh, (store, _guard) => (&store, &store):
            jobs_finish_with_their_writes
            expired_leases_are_taken_over
            leases_hold_until_taken
            each_users_jobs_run_in_order
            released_jobs_keep_their_turn
            failed_jobs_can_be_retried
            racing_workers_share_out_jobs
            erasure_ends_a_running_job
            redaction_restarts_a_running_job
            jobs_are_listed_and_counted
            old_finished_jobs_are_dropped
        }
    };
}
#[doc(inline)]
pub use __job_queue_tests as job_queue_tests;

/// Tests an [`AccountStore`](crate::AccountStore), given an expression for `(store, guard)`.
#[doc(hidden)]
#[macro_export]
macro_rules! __account_store_tests {
    ($fresh:expr) => {
        $crate::__conformance_tests! {
            $fresh, (store, _guard) => (&store):
            account_names_are_exact
            a_name_is_taken_once
            passwords_can_be_replaced
            keys_belong_to_their_account
            deleting_an_account_revokes_its_keys
            racing_callers_share_one_secret
        }
    };
}
#[doc(inline)]
pub use __account_store_tests as account_store_tests;

/// Tests a [`Cache`](crate::Cache), given an expression for `(cache, guard)`.
#[doc(hidden)]
#[macro_export]
macro_rules! __cache_tests {
    ($fresh:expr) => {
        $crate::__conformance_tests! {
            $fresh, (cache, _guard) => (&cache):
            cached_bytes_round_trip
            cached_values_expire
            purging_spares_other_users
        }
    };
}
#[doc(inline)]
pub use __cache_tests as cache_tests;

/// Tests a store with [`Ability::Scopes`](crate::store::Ability::Scopes), given an expression for
/// `(store, guard)`.
#[doc(hidden)]
#[macro_export]
macro_rules! __scope_tests {
    ($fresh:expr) => {
        $crate::__conformance_tests! {
            $fresh, (store, _guard) => (&store):
            scoped_entries_round_trip_whole
            scopes_and_slots_filter_before_the_cut
            scopes_and_slots_follow_every_write
            tallies_count_each_scope
            shared_knowledge_is_a_user_of_its_own
            facts_are_found_in_each_session_that_said_them
        }
    };
}
#[doc(inline)]
pub use __scope_tests as scope_tests;

/// Tests a store with [`Ability::Conditions`](crate::store::Ability::Conditions), given an
/// expression for `(store, guard)`.
#[doc(hidden)]
#[macro_export]
macro_rules! __condition_tests {
    ($fresh:expr) => {
        $crate::__conformance_tests! {
            $fresh, (store, _guard) => (&store):
            conditions_filter_before_the_cut
        }
    };
}
#[doc(inline)]
pub use __condition_tests as condition_tests;

/// Tests a store and queue with [`Ability::Fences`](crate::store::Ability::Fences), given an
/// expression for `(store, guard)`, or `shared:` and one for `(first, second, guard)`. With two
/// handles, one erases while the other writes.
#[doc(hidden)]
#[macro_export]
macro_rules! __fence_tests {
    (@checks $fresh:expr, $parts:pat => $arguments:tt) => {
        $crate::__conformance_tests! {
            $fresh, $parts => $arguments:
            fences_stop_only_earlier_writes
            fences_come_before_other_refusals
            erasure_holds_against_racing_writers
        }
    };
    (shared: $fresh:expr) => {
        $crate::__fence_tests!(@checks $fresh, (first, second, _guard) => (&first, &second, &second));
    };
    ($fresh:expr) => {
        $crate::__fence_tests!(@checks $fresh, (store, _guard) => (&store, &store, &store));
    };
}
#[doc(inline)]
pub use __fence_tests as fence_tests;

/// Tests a store that steers searches and records its analysis, given an expression for
/// `(store, guard)`.
#[doc(hidden)]
#[macro_export]
macro_rules! __ranking_tests {
    ($fresh:expr) => {
        $crate::__conformance_tests! {
            $fresh, (store, _guard) => (&store):
            steering_scores_but_does_not_choose
            the_analysis_is_recorded
        }
    };
}
#[doc(inline)]
pub use __ranking_tests as ranking_tests;

/// Tests a queue that lets users take turns and wakes waiting jobs, given an expression for
/// `(queue, guard)`.
#[doc(hidden)]
#[macro_export]
macro_rules! __scheduling_tests {
    ($fresh:expr) => {
        $crate::__conformance_tests! {
            $fresh, (store, _guard) => (&store):
            due_users_can_be_served_in_any_order
            racing_workers_take_one_job_of_a_user
            retrying_wakes_a_waiting_job
        }
    };
}
#[doc(inline)]
pub use __scheduling_tests as scheduling_tests;

/// Tests an account store that keeps limits and revoked tokens, given an expression for
/// `(store, guard)`.
#[doc(hidden)]
#[macro_export]
macro_rules! __credential_tests {
    ($fresh:expr) => {
        $crate::__conformance_tests! {
            $fresh, (store, _guard) => (&store):
            keys_keep_their_limits
            keys_record_their_last_use
            revoked_tokens_stay_revoked
        }
    };
}
#[doc(inline)]
pub use __credential_tests as credential_tests;

/// Tests a store that can leave out old versions, given an expression for `(store, guard)`.
#[doc(hidden)]
#[macro_export]
macro_rules! __history_tests {
    ($fresh:expr) => {
        $crate::__conformance_tests! {
            $fresh, (store, _guard) => (&store):
            omitted_versions_survive_a_revision
            long_histories_can_be_rewritten
            omitted_versions_must_be_there
            searches_reach_into_long_histories
        }
    };
}
#[doc(inline)]
pub use __history_tests as history_tests;
