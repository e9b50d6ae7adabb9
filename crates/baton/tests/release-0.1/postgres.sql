--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: graphile_worker; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA graphile_worker;


--
-- Name: job_spec; Type: TYPE; Schema: graphile_worker; Owner: -
--

CREATE TYPE graphile_worker.job_spec AS (
	identifier text,
	payload json,
	queue_name text,
	run_at timestamp with time zone,
	max_attempts smallint,
	job_key text,
	priority smallint,
	flags text[]
);


--
-- Name: _private_return_jobs(text, bigint[], bigint, text, boolean); Type: FUNCTION; Schema: graphile_worker; Owner: -
--

CREATE FUNCTION graphile_worker._private_return_jobs(worker_id text, job_ids bigint[], recovery_delay_ms bigint DEFAULT NULL::bigint, recovery_error text DEFAULT NULL::text, update_recovery_metadata boolean DEFAULT false) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM 1 FROM graphile_worker._private_jobs AS jobs
    WHERE jobs.id = ANY(job_ids) AND jobs.locked_by = worker_id
    ORDER BY jobs.id
    FOR UPDATE;

    WITH returned AS (
        UPDATE graphile_worker._private_jobs AS jobs
        SET
            attempts = CASE WHEN EXISTS (
                SELECT 1 FROM graphile_worker._private_job_retirements AS retired
                WHERE retired.id = jobs.id
            ) THEN jobs.attempts ELSE GREATEST(0, jobs.attempts - 1) END,
            locked_by = NULL,
            locked_at = NULL,
            run_at = CASE WHEN update_recovery_metadata AND recovery_delay_ms IS NOT NULL
                THEN GREATEST(jobs.run_at, now() + recovery_delay_ms * interval '1 millisecond')
                ELSE jobs.run_at END,
            last_error = CASE WHEN update_recovery_metadata
                THEN COALESCE(recovery_error, jobs.last_error) ELSE jobs.last_error END,
            updated_at = CASE WHEN update_recovery_metadata THEN now() ELSE jobs.updated_at END
        WHERE jobs.id = ANY(job_ids) AND jobs.locked_by = worker_id
        RETURNING jobs.job_queue_id
    )
    UPDATE graphile_worker._private_job_queues AS queues
    SET locked_by = NULL, locked_at = NULL
    FROM returned
    WHERE queues.id = returned.job_queue_id AND queues.locked_by = worker_id;
END;
$$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: _private_jobs; Type: TABLE; Schema: graphile_worker; Owner: -
--

CREATE TABLE graphile_worker._private_jobs (
    id bigint NOT NULL,
    job_queue_id integer,
    task_id integer NOT NULL,
    payload json DEFAULT '{}'::json NOT NULL,
    priority smallint DEFAULT 0 NOT NULL,
    run_at timestamp with time zone DEFAULT now() NOT NULL,
    attempts smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    last_error text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    key text,
    locked_at timestamp with time zone,
    locked_by text,
    revision integer DEFAULT 0 NOT NULL,
    flags jsonb,
    is_available boolean GENERATED ALWAYS AS (((locked_at IS NULL) AND (attempts < max_attempts))) STORED NOT NULL,
    CONSTRAINT jobs_key_check CHECK (((length(key) > 0) AND (length(key) <= 512))),
    CONSTRAINT jobs_max_attempts_check CHECK ((max_attempts >= 1))
);


--
-- Name: add_job(text, json, text, timestamp with time zone, integer, text, integer, text[], text); Type: FUNCTION; Schema: graphile_worker; Owner: -
--

CREATE FUNCTION graphile_worker.add_job(identifier text, payload json DEFAULT NULL::json, queue_name text DEFAULT NULL::text, run_at timestamp with time zone DEFAULT NULL::timestamp with time zone, max_attempts integer DEFAULT NULL::integer, job_key text DEFAULT NULL::text, priority integer DEFAULT NULL::integer, flags text[] DEFAULT NULL::text[], job_key_mode text DEFAULT 'replace'::text) RETURNS graphile_worker._private_jobs
    LANGUAGE plpgsql
    AS $$
declare
    v_job graphile_worker._private_jobs;
begin
    if (job_key is null or job_key_mode is null or job_key_mode in ('replace', 'preserve_run_at')) then
        select * into v_job
        from graphile_worker.add_jobs(
            ARRAY[(
                identifier,
                payload,
                queue_name,
                run_at,
                max_attempts::smallint,
                job_key,
                priority::smallint,
                flags
            )::graphile_worker.job_spec],
            (job_key_mode = 'preserve_run_at')
        )
        limit 1;

        if v_job.id is null then
            raise exception 'Unable to schedule job for key "%"', coalesce(job_key, '<null>') using errcode = 'GWNOR';
        end if;

        return v_job;
    elsif job_key_mode = 'unsafe_dedupe' then
        insert into graphile_worker._private_tasks as tasks (identifier)
        select add_job.identifier
        where not exists (
            select 1 from graphile_worker._private_tasks as existing
            where existing.identifier = add_job.identifier
        )
        on conflict do nothing;

        if queue_name is not null then
            insert into graphile_worker._private_job_queues as job_queues (queue_name)
            select add_job.queue_name
            where not exists (
                select 1 from graphile_worker._private_job_queues as existing
                where existing.queue_name = add_job.queue_name
            )
            on conflict do nothing;
        end if;

        insert into graphile_worker._private_jobs as jobs (
            job_queue_id,
            task_id,
            payload,
            run_at,
            max_attempts,
            key,
            priority,
            flags
        )
        select
            job_queues.id,
            tasks.id,
            coalesce(payload, '{}'::json),
            coalesce(run_at, now()),
            coalesce(max_attempts::smallint, 25::smallint),
            job_key,
            coalesce(priority::smallint, 0::smallint),
            (
                select jsonb_object_agg(flag, true)
                from unnest(flags) as item(flag)
            )
        from graphile_worker._private_tasks as tasks
        left join graphile_worker._private_job_queues as job_queues
        on job_queues.queue_name = add_job.queue_name
        where tasks.identifier = add_job.identifier
        on conflict (key)
        do update set
            revision = jobs.revision + 1,
            updated_at = now()
        returning *
        into v_job;

        if v_job.revision = 0 then
            perform pg_notify('jobs:insert', '{"r":' || random()::text || ',"count":1}');
        end if;

        return v_job;
    else
        raise exception 'Invalid job_key_mode value, expected ''replace'', ''preserve_run_at'' or ''unsafe_dedupe''.' using errcode = 'GWBKM';
    end if;
end;
$$;


--
-- Name: add_jobs(graphile_worker.job_spec[], boolean); Type: FUNCTION; Schema: graphile_worker; Owner: -
--

CREATE FUNCTION graphile_worker.add_jobs(specs graphile_worker.job_spec[], job_key_preserve_run_at boolean DEFAULT false) RETURNS SETOF graphile_worker._private_jobs
    LANGUAGE plpgsql
    AS $$
declare
    locked_key text;
begin
    for locked_key in
        select distinct spec.job_key
        from unnest(specs) spec
        where spec.job_key is not null
        order by spec.job_key
    loop
        perform pg_advisory_xact_lock(hashtext(locked_key));
    end loop;

    perform 1
    from graphile_worker._private_jobs as jobs
    where jobs.key = any(
        array(
            select distinct spec.job_key
            from unnest(specs) spec
            where spec.job_key is not null
        )
    )
    for update;

    insert into graphile_worker._private_tasks as tasks (identifier)
    select distinct spec.identifier
    from unnest(specs) spec
    where not exists (
        select 1 from graphile_worker._private_tasks as existing
        where existing.identifier = spec.identifier
    )
    on conflict do nothing;

    insert into graphile_worker._private_job_queues as job_queues (queue_name)
    select distinct spec.queue_name
    from unnest(specs) spec
    where spec.queue_name is not null
    and not exists (
        select 1 from graphile_worker._private_job_queues as existing
        where existing.queue_name = spec.queue_name
    )
    on conflict do nothing;

    with retired as (
        update graphile_worker._private_jobs as jobs
        set
            key = null,
            attempts = jobs.max_attempts,
            updated_at = now()
        from unnest(specs) spec
        where spec.job_key is not null
        and jobs.key = spec.job_key
        and is_available is not true
        returning jobs.id
    )
    insert into graphile_worker._private_job_retirements(id)
    select id from retired
    on conflict do nothing;

    perform pg_notify('jobs:insert', '{"r":' || random()::text || ',"count":' || array_length(specs, 1)::text || '}');

    return query insert into graphile_worker._private_jobs as jobs (
        job_queue_id,
        task_id,
        payload,
        run_at,
        max_attempts,
        key,
        priority,
        flags
    )
        select
            job_queues.id,
            tasks.id,
            coalesce(spec.payload, '{}'::json),
            coalesce(spec.run_at, now()),
            coalesce(spec.max_attempts, 25),
            spec.job_key,
            coalesce(spec.priority, 0),
            (
                select jsonb_object_agg(flag, true)
                from unnest(spec.flags) as item(flag)
            )
        from unnest(specs) spec
        inner join graphile_worker._private_tasks as tasks
        on tasks.identifier = spec.identifier
        left join graphile_worker._private_job_queues as job_queues
        on job_queues.queue_name = spec.queue_name
    on conflict (key) do update set
        job_queue_id = excluded.job_queue_id,
        task_id = excluded.task_id,
        payload =
            case
            when json_typeof(jobs.payload) = 'array' and json_typeof(excluded.payload) = 'array' then
                (jobs.payload::jsonb || excluded.payload::jsonb)::json
            else
                excluded.payload
            end,
        max_attempts = excluded.max_attempts,
        run_at = (case
            when job_key_preserve_run_at is true and jobs.attempts = 0 then jobs.run_at
            else excluded.run_at
        end),
        priority = excluded.priority,
        revision = jobs.revision + 1,
        flags = excluded.flags,
        attempts = 0,
        last_error = null,
        updated_at = now()
    where jobs.locked_at is null
    returning *;
end;
$$;


--
-- Name: complete_jobs(bigint[]); Type: FUNCTION; Schema: graphile_worker; Owner: -
--

CREATE FUNCTION graphile_worker.complete_jobs(job_ids bigint[]) RETURNS SETOF graphile_worker._private_jobs
    LANGUAGE sql
    AS $$
    delete from graphile_worker._private_jobs as jobs
        where id = any(job_ids)
        and (
            locked_at is null
        or
            locked_at < now() - interval '4 hours'
        )
        returning *;
$$;


--
-- Name: delete_stale_workers(text[]); Type: FUNCTION; Schema: graphile_worker; Owner: -
--

CREATE FUNCTION graphile_worker.delete_stale_workers(worker_ids text[]) RETURNS void
    LANGUAGE sql
    AS $$
    DELETE FROM graphile_worker._private_workers AS workers
    WHERE workers.id = ANY(worker_ids);
$$;


--
-- Name: force_unlock_workers(text[]); Type: FUNCTION; Schema: graphile_worker; Owner: -
--

CREATE FUNCTION graphile_worker.force_unlock_workers(worker_ids text[]) RETURNS void
    LANGUAGE sql
    AS $$
        update graphile_worker._private_jobs as jobs
        set locked_at = null, locked_by = null
        where locked_by = any(worker_ids);
        update graphile_worker._private_job_queues as job_queues
        set locked_at = null, locked_by = null
        where locked_by = any(worker_ids);
$$;


--
-- Name: list_orphan_locked_workers(interval); Type: FUNCTION; Schema: graphile_worker; Owner: -
--

CREATE FUNCTION graphile_worker.list_orphan_locked_workers(stale_threshold interval) RETURNS TABLE(worker_id text)
    LANGUAGE sql
    AS $$
    SELECT DISTINCT locks.locked_by AS worker_id
    FROM (
        SELECT jobs.locked_by, jobs.locked_at
        FROM graphile_worker._private_jobs AS jobs
        WHERE jobs.locked_by IS NOT NULL
        UNION ALL
        SELECT job_queues.locked_by, job_queues.locked_at
        FROM graphile_worker._private_job_queues AS job_queues
        WHERE job_queues.locked_by IS NOT NULL
    ) AS locks
    WHERE locks.locked_at < now() - stale_threshold
    AND NOT EXISTS (
        SELECT 1
        FROM graphile_worker._private_workers AS workers
        WHERE workers.id = locks.locked_by
    );
$$;


--
-- Name: list_stale_workers(interval); Type: FUNCTION; Schema: graphile_worker; Owner: -
--

CREATE FUNCTION graphile_worker.list_stale_workers(stale_threshold interval) RETURNS TABLE(worker_id text)
    LANGUAGE sql
    AS $$
    SELECT workers.id AS worker_id
    FROM graphile_worker._private_workers AS workers
    WHERE workers.last_heartbeat_at < now() - stale_threshold;
$$;


--
-- Name: permanently_fail_jobs(bigint[], text); Type: FUNCTION; Schema: graphile_worker; Owner: -
--

CREATE FUNCTION graphile_worker.permanently_fail_jobs(job_ids bigint[], error_message text DEFAULT NULL::text) RETURNS SETOF graphile_worker._private_jobs
    LANGUAGE sql
    AS $$
    WITH retired AS (
    UPDATE graphile_worker._private_jobs AS jobs
    SET
        last_error = COALESCE(error_message, 'Manually marked as failed'),
        attempts = max_attempts,
        updated_at = now()
    WHERE id = ANY(job_ids)
    AND (
        locked_at IS NULL
    OR
        locked_at < NOW() - interval '4 hours'
    )
    RETURNING *
    ), marked AS (
        INSERT INTO graphile_worker._private_job_retirements(id)
        SELECT id FROM retired
        ON CONFLICT DO NOTHING
    )
    SELECT * FROM retired;
$$;


--
-- Name: recover_dead_worker_jobs(text[], interval); Type: FUNCTION; Schema: graphile_worker; Owner: -
--

CREATE FUNCTION graphile_worker.recover_dead_worker_jobs(worker_ids text[], recovery_delay interval DEFAULT '00:00:00'::interval) RETURNS integer
    LANGUAGE plpgsql
    AS $$
DECLARE
    recovered_count integer := 0;
BEGIN
    -- Take row locks before the statement that reads retirement markers.
    PERFORM 1 FROM graphile_worker._private_jobs AS jobs
    WHERE jobs.locked_by = ANY(worker_ids)
    ORDER BY jobs.id
    FOR UPDATE;

    WITH j AS (
        UPDATE graphile_worker._private_jobs AS jobs
        SET
            attempts = CASE WHEN EXISTS (
                SELECT 1 FROM graphile_worker._private_job_retirements AS retired
                WHERE retired.id = jobs.id
            ) THEN jobs.attempts
                ELSE GREATEST(0, jobs.attempts - 1) END,
            locked_by = NULL,
            locked_at = NULL,
            run_at = GREATEST(jobs.run_at, now() + recovery_delay),
            last_error = 'Job recovered after worker interruption',
            updated_at = now()
        WHERE jobs.locked_by = ANY(worker_ids)
        RETURNING jobs.job_queue_id
    )
    SELECT COUNT(*) INTO recovered_count FROM j;

    UPDATE graphile_worker._private_job_queues AS job_queues
    SET locked_by = NULL, locked_at = NULL
    WHERE job_queues.locked_by = ANY(worker_ids);

    RETURN recovered_count;
END;
$$;


--
-- Name: remove_job(text); Type: FUNCTION; Schema: graphile_worker; Owner: -
--

CREATE FUNCTION graphile_worker.remove_job(job_key text) RETURNS graphile_worker._private_jobs
    LANGUAGE plpgsql STRICT
    AS $$
declare
    v_job graphile_worker._private_jobs;
begin
    -- Delete job if not locked
    DELETE FROM graphile_worker._private_jobs AS jobs
    WHERE key = job_key
    AND (
        locked_at IS NULL
    OR
        locked_at < NOW() - interval '4 hours'
    )
    RETURNING * INTO v_job;
    IF NOT (v_job IS NULL) THEN
        RETURN v_job;
    END IF;
    -- Otherwise prevent job from retrying, and clear the key
    UPDATE graphile_worker._private_jobs AS jobs
    SET
        key = NULL,
        attempts = jobs.max_attempts,
        updated_at = now()
    WHERE key = job_key
    RETURNING * INTO v_job;
    IF v_job.id IS NOT NULL THEN
        INSERT INTO graphile_worker._private_job_retirements(id)
        VALUES (v_job.id) ON CONFLICT DO NOTHING;
    END IF;
    RETURN v_job;
end;
$$;


--
-- Name: reschedule_jobs(bigint[], timestamp with time zone, integer, integer, integer); Type: FUNCTION; Schema: graphile_worker; Owner: -
--

CREATE FUNCTION graphile_worker.reschedule_jobs(job_ids bigint[], run_at timestamp with time zone DEFAULT NULL::timestamp with time zone, priority integer DEFAULT NULL::integer, attempts integer DEFAULT NULL::integer, max_attempts integer DEFAULT NULL::integer) RETURNS SETOF graphile_worker._private_jobs
    LANGUAGE plpgsql
    AS $$
BEGIN
    -- Explicit revival must see and clear a concurrently committed retirement.
    PERFORM 1 FROM graphile_worker._private_jobs AS jobs
    WHERE jobs.id = ANY(job_ids)
    AND (jobs.locked_at IS NULL OR jobs.locked_at < now() - interval '4 hours')
    ORDER BY jobs.id
    FOR UPDATE;

    RETURN QUERY WITH updated AS (
    UPDATE graphile_worker._private_jobs AS jobs
    SET
        run_at = COALESCE(reschedule_jobs.run_at, jobs.run_at),
        priority = COALESCE(reschedule_jobs.priority::smallint, jobs.priority),
        attempts = COALESCE(reschedule_jobs.attempts::smallint, jobs.attempts),
        max_attempts = COALESCE(reschedule_jobs.max_attempts::smallint, jobs.max_attempts),
        updated_at = now()
    WHERE id = ANY(job_ids)
    AND (
        locked_at IS NULL
    OR
        locked_at < NOW() - interval '4 hours'
    )
    RETURNING *
    ), cleared AS (
        DELETE FROM graphile_worker._private_job_retirements AS retired
        USING updated
        WHERE retired.id = updated.id
    )
    SELECT * FROM updated;
END;
$$;


--
-- Name: worker_deregister(text); Type: FUNCTION; Schema: graphile_worker; Owner: -
--

CREATE FUNCTION graphile_worker.worker_deregister(worker_id text) RETURNS void
    LANGUAGE sql
    AS $$
    DELETE FROM graphile_worker._private_workers
    WHERE id = worker_deregister.worker_id;
$$;


--
-- Name: worker_heartbeat(text, json); Type: FUNCTION; Schema: graphile_worker; Owner: -
--

CREATE FUNCTION graphile_worker.worker_heartbeat(worker_id text, metadata json DEFAULT NULL::json) RETURNS void
    LANGUAGE sql
    AS $$
    INSERT INTO graphile_worker._private_workers AS workers (id, last_heartbeat_at, metadata)
    VALUES (worker_heartbeat.worker_id, now(), metadata::jsonb)
    ON CONFLICT (id) DO UPDATE
    SET
        last_heartbeat_at = now(),
        metadata = COALESCE(EXCLUDED.metadata, workers.metadata);
$$;


--
-- Name: _private_job_queues; Type: TABLE; Schema: graphile_worker; Owner: -
--

CREATE TABLE graphile_worker._private_job_queues (
    id integer NOT NULL,
    queue_name text NOT NULL,
    locked_at timestamp with time zone,
    locked_by text,
    is_available boolean GENERATED ALWAYS AS ((locked_at IS NULL)) STORED NOT NULL,
    CONSTRAINT job_queues_queue_name_check CHECK ((length(queue_name) <= 128))
);


--
-- Name: _private_job_retirements; Type: TABLE; Schema: graphile_worker; Owner: -
--

CREATE TABLE graphile_worker._private_job_retirements (
    id bigint NOT NULL
);


--
-- Name: _private_known_crontabs; Type: TABLE; Schema: graphile_worker; Owner: -
--

CREATE TABLE graphile_worker._private_known_crontabs (
    identifier text NOT NULL,
    known_since timestamp with time zone NOT NULL,
    last_execution timestamp with time zone
);


--
-- Name: _private_tasks; Type: TABLE; Schema: graphile_worker; Owner: -
--

CREATE TABLE graphile_worker._private_tasks (
    id integer NOT NULL,
    identifier text NOT NULL,
    CONSTRAINT tasks_identifier_check CHECK ((length(identifier) <= 128))
);


--
-- Name: _private_workers; Type: TABLE; Schema: graphile_worker; Owner: -
--

CREATE TABLE graphile_worker._private_workers (
    id text NOT NULL,
    last_heartbeat_at timestamp with time zone NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb
);


--
-- Name: job_queues_id_seq; Type: SEQUENCE; Schema: graphile_worker; Owner: -
--

ALTER TABLE graphile_worker._private_job_queues ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME graphile_worker.job_queues_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: jobs; Type: VIEW; Schema: graphile_worker; Owner: -
--

CREATE VIEW graphile_worker.jobs AS
 SELECT jobs.id,
    job_queues.queue_name,
    tasks.identifier AS task_identifier,
    jobs.priority,
    jobs.run_at,
    jobs.attempts,
    jobs.max_attempts,
    jobs.last_error,
    jobs.created_at,
    jobs.updated_at,
    jobs.key,
    jobs.locked_at,
    jobs.locked_by,
    jobs.revision,
    jobs.flags
   FROM ((graphile_worker._private_jobs jobs
     JOIN graphile_worker._private_tasks tasks ON ((tasks.id = jobs.task_id)))
     LEFT JOIN graphile_worker._private_job_queues job_queues ON ((job_queues.id = jobs.job_queue_id)));


--
-- Name: jobs_id_seq1; Type: SEQUENCE; Schema: graphile_worker; Owner: -
--

ALTER TABLE graphile_worker._private_jobs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME graphile_worker.jobs_id_seq1
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: migrations; Type: TABLE; Schema: graphile_worker; Owner: -
--

CREATE TABLE graphile_worker.migrations (
    id integer NOT NULL,
    ts timestamp with time zone DEFAULT now() NOT NULL,
    breaking boolean DEFAULT false NOT NULL
);


--
-- Name: tasks_id_seq; Type: SEQUENCE; Schema: graphile_worker; Owner: -
--

ALTER TABLE graphile_worker._private_tasks ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME graphile_worker.tasks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: _sqlx_migrations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);


--
-- Name: bundles; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.bundles (
    hash text NOT NULL,
    body text NOT NULL
);


--
-- Name: chats; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.chats (
    id text NOT NULL,
    title text DEFAULT ''::text NOT NULL,
    workflow text,
    globals text,
    updated_at bigint NOT NULL
);


--
-- Name: events; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.events (
    run bigint NOT NULL,
    last_event bigint NOT NULL,
    body text NOT NULL
);


--
-- Name: runs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.runs (
    "position" bigint NOT NULL,
    id text NOT NULL,
    workflow text NOT NULL,
    plain_chat boolean NOT NULL,
    chat text,
    info text NOT NULL,
    last_event bigint DEFAULT 0 NOT NULL,
    status text DEFAULT 'queued'::text NOT NULL,
    questions text DEFAULT '[]'::text NOT NULL,
    tokens bigint DEFAULT 0 NOT NULL,
    wake_at bigint,
    ended_at bigint,
    reply text,
    job bigint,
    worker text,
    lease bigint DEFAULT 0 NOT NULL
);


--
-- Name: runs_position_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.runs ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.runs_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: settings; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.settings (
    name text NOT NULL,
    value text NOT NULL
);


--
-- Name: starts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.starts (
    run bigint NOT NULL,
    format integer NOT NULL,
    bundle text NOT NULL,
    setup text NOT NULL,
    steering text NOT NULL
);


--
-- Name: versions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.versions (
    number bigint NOT NULL,
    file text NOT NULL,
    cause text NOT NULL,
    at bigint NOT NULL,
    body text NOT NULL
);


--
-- Name: versions_number_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.versions ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.versions_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Data for Name: _private_job_queues; Type: TABLE DATA; Schema: graphile_worker; Owner: -
--



--
-- Data for Name: _private_job_retirements; Type: TABLE DATA; Schema: graphile_worker; Owner: -
--



--
-- Data for Name: _private_jobs; Type: TABLE DATA; Schema: graphile_worker; Owner: -
--

INSERT INTO graphile_worker._private_jobs OVERRIDING SYSTEM VALUE VALUES (7, NULL, 1, '{"run" : "c5f02805b6ca4efb916311fb8a43934e"}', 0, '2122-01-22 19:21:35.935+00', 0, 1000, NULL, '2026-12-29 14:01:35.945553+00', '2026-12-29 14:01:35.945553+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO graphile_worker._private_jobs OVERRIDING SYSTEM VALUE VALUES (8, NULL, 1, '{"run" : "6a45395eab76470f8894be571577fe7b"}', 0, '2026-12-29 14:01:35.992816+00', 1, 1000, NULL, '2026-12-29 14:01:35.992816+00', '2026-12-29 14:01:35.992816+00', NULL, '2026-12-29 14:01:36.001013+00', 'graphile_worker_33ca74aa6db730edf9', 0, NULL, DEFAULT);
INSERT INTO graphile_worker._private_jobs OVERRIDING SYSTEM VALUE VALUES (17, NULL, 1, '{"run" : "78af13f241c1468fbbb295d9057049c2"}', 0, '2026-12-29 14:01:47.374+00', 0, 1000, NULL, '2026-12-29 14:01:37.385842+00', '2026-12-29 14:01:37.385842+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO graphile_worker._private_jobs OVERRIDING SYSTEM VALUE VALUES (18, NULL, 1, '{"run" : "54e0ae4996194274b8d886a9b2b80ab5"}', 0, '2026-12-29 14:01:37.42879+00', 1, 1000, NULL, '2026-12-29 14:01:37.42879+00', '2026-12-29 14:01:37.42879+00', NULL, '2026-12-29 14:01:37.467561+00', 'graphile_worker_33ca74aa6db730edf9', 0, NULL, DEFAULT);


--
-- Data for Name: _private_known_crontabs; Type: TABLE DATA; Schema: graphile_worker; Owner: -
--



--
-- Data for Name: _private_tasks; Type: TABLE DATA; Schema: graphile_worker; Owner: -
--

INSERT INTO graphile_worker._private_tasks OVERRIDING SYSTEM VALUE VALUES (1, 'job');
INSERT INTO graphile_worker._private_tasks OVERRIDING SYSTEM VALUE VALUES (2, 'chat');


--
-- Data for Name: _private_workers; Type: TABLE DATA; Schema: graphile_worker; Owner: -
--

INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_33ca74aa6db730edf9', '2026-12-29 14:01:37.001676+00', '2026-12-29 14:01:34.990386+00', '{"pid": 3156}');
INSERT INTO graphile_worker._private_workers VALUES ('graphile_worker_de97fcc04566d94ece', '2026-12-29 14:01:37.015887+00', '2026-12-29 14:01:34.991529+00', '{"pid": 3156}');


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: graphile_worker; Owner: -
--

INSERT INTO graphile_worker.migrations VALUES (1, '2026-12-29 14:01:34.156097+00', true);
INSERT INTO graphile_worker.migrations VALUES (2, '2026-12-29 14:01:34.235956+00', false);
INSERT INTO graphile_worker.migrations VALUES (3, '2026-12-29 14:01:34.283634+00', true);
INSERT INTO graphile_worker.migrations VALUES (4, '2026-12-29 14:01:34.311933+00', false);
INSERT INTO graphile_worker.migrations VALUES (5, '2026-12-29 14:01:34.335635+00', false);
INSERT INTO graphile_worker.migrations VALUES (6, '2026-12-29 14:01:34.355801+00', false);
INSERT INTO graphile_worker.migrations VALUES (7, '2026-12-29 14:01:34.388114+00', false);
INSERT INTO graphile_worker.migrations VALUES (8, '2026-12-29 14:01:34.391906+00', false);
INSERT INTO graphile_worker.migrations VALUES (9, '2026-12-29 14:01:34.407894+00', false);
INSERT INTO graphile_worker.migrations VALUES (10, '2026-12-29 14:01:34.411979+00', false);
INSERT INTO graphile_worker.migrations VALUES (11, '2026-12-29 14:01:34.415963+00', true);
INSERT INTO graphile_worker.migrations VALUES (12, '2026-12-29 14:01:34.63966+00', false);
INSERT INTO graphile_worker.migrations VALUES (13, '2026-12-29 14:01:34.647817+00', true);
INSERT INTO graphile_worker.migrations VALUES (14, '2026-12-29 14:01:34.679015+00', true);
INSERT INTO graphile_worker.migrations VALUES (15, '2026-12-29 14:01:34.695635+00', false);
INSERT INTO graphile_worker.migrations VALUES (16, '2026-12-29 14:01:34.69997+00', true);
INSERT INTO graphile_worker.migrations VALUES (17, '2026-12-29 14:01:34.723927+00', false);
INSERT INTO graphile_worker.migrations VALUES (18, '2026-12-29 14:01:34.732016+00', false);
INSERT INTO graphile_worker.migrations VALUES (19, '2026-12-29 14:01:34.747722+00', false);
INSERT INTO graphile_worker.migrations VALUES (20, '2026-12-29 14:01:34.759955+00', false);
INSERT INTO graphile_worker.migrations VALUES (21, '2026-12-29 14:01:34.7988+00', false);
INSERT INTO graphile_worker.migrations VALUES (22, '2026-12-29 14:01:34.811938+00', false);


--
-- Data for Name: _sqlx_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public._sqlx_migrations VALUES (1, 'start', '2026-12-29 14:01:33.931748+00', true, '\x7ee4f5879a0f6102b5d3c6a3b9191a7d3bd39edc5c6acde2c6009f17c465e5bb6c9aaed7eccde2381ae97f8b45d44926', 148098114);


--
-- Data for Name: bundles; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.bundles VALUES ('90d2f0cc8339d6967e7ae39bd99d3a486ffddf4e02e3ca4562ca98342a34a895', '{"files":[["order","inputs:\n  count: {type: integer, default: 2}\nactions:\n- {kind: SetMultipleVariables, id: prepare, variables: {price: =19.99 * inputs.count, ratio: =Float(1) / 3, day: ''=Date(2024, 2, 29)''}}\n- kind: Foreach\n  id: each\n  source: =Sequence(inputs.count)\n  actions:\n  - {kind: InvokeAzureAgent, id: describe, agent: CORE, input: ''=$\"item {item}\"'', output: {property: reply}}\n  - {kind: EditTableV2, id: keep, table: Workflow.Outputs.rows, item: ''={number: item, text: reply}''}\n"]],"env":{}}');
INSERT INTO public.bundles VALUES ('9ed611ef776ce78c4601a213a856a23a90ed762c6fd562c102ab11d287cd085d', '{"files":[["divide","actions:\n- {kind: SetVariable, id: start, variable: n, value: 0}\n- {kind: SetVariable, id: divide, variable: share, value: =12 / n}\n- {kind: Question, id: who, question: ''Who gets {share}?'', variable: name}\n- {kind: SendActivity, id: tell, activity: ''{name} gets {share}''}\n"]],"env":{}}');
INSERT INTO public.bundles VALUES ('6b4377d6d39c1ae93af263d4513110ea27fbd299322d89e3e8acd61865d61f72', '{"files":[["ask","actions:\n- {kind: SendActivity, id: greet, activity: Hello}\n- {kind: Question, id: size, question: Size?, variable: size, choices: [small, large], allowFreeText: false}\n- {kind: SendActivity, id: tell, activity: ''{size} it is''}\n"]],"env":{}}');
INSERT INTO public.bundles VALUES ('720df804ceb0c712bd329b368d94219d1e3c854785dc7087fd0156788325f3b0', '{"files":[["approve","actions:\n- {kind: InvokeFunctionTool, id: clock, functionName: current_time, requireApproval: true, output: {result: now, autoSend: false}}\n- {kind: SendActivity, id: tell, activity: ''=If(IsBlank(now), \"no time\", \"told the time\")''}\n"]],"env":{}}');
INSERT INTO public.bundles VALUES ('8280b9bf9ba2775c07e0974b5c5d4067cf92b695e7dd6df03220f52e02e857d7', '{"files":[["both","actions:\n- kind: Parallel\n  id: both\n  branches:\n  - actions: [{kind: Question, id: first, question: First?, variable: a}]\n  - actions: [{kind: Question, id: second, question: Second?, variable: b}]\n  - actions: [{kind: Question, id: third, question: Third?, variable: c}]\n- {kind: SendActivity, id: tell, activity: ''{a}, {b}, {c}''}\n"]],"env":{}}');
INSERT INTO public.bundles VALUES ('07ec2b093326735429f5852a876eb38a8fa0846542529d85c7ee37bdf4191de3', '{"files":[["limit-late","actions:\n- {kind: Question, id: ask, question: Well?, variable: a, default: no answer, timeoutInMilliseconds: 3000000000000}\n- {kind: SendActivity, id: tell, activity: ''{a}''}\n"]],"env":{}}');
INSERT INTO public.bundles VALUES ('68a66c1b28b561e219f67be6293eb20d14b51341d88014db281846c84f669e17', '{"files":[["retry-late","actions:\n- {kind: InvokeAzureAgent, id: call, agent: CORE, input: refuse, retry: {attempts: 2, delayInMilliseconds: 3000000000000}}\n"]],"env":{}}');
INSERT INTO public.bundles VALUES ('200b87005c1a1d9f1d6b88a03956628c59d35b27bac4d06ed7478371c22359e4', '{"files":[["divide","actions:\n- {kind: SetVariable, id: start, variable: n, value: 0}\n- {kind: SetVariable, id: divide, variable: share, value: =12 / n}\n- {kind: Question, id: who, question: ''Who gets {share}?'', variable: name}\n- {kind: SendActivity, id: tell, activity: ''{name} gets {share}''}\n"]],"env":{},"earlier":[{"files":[["divide","actions:\n- {kind: SetVariable, id: start, variable: n, value: 0}\n- {kind: SetVariable, id: divide, variable: share, value: =12 / n}\n- {kind: Question, id: who, question: ''Who gets {share}?'', variable: name}\n- {kind: SendActivity, id: tell, activity: ''{name} gets {share}''}\n"]],"env":{}}]}');
INSERT INTO public.bundles VALUES ('d484c1fe73f8dcdcd1e8b3f4f414bf4f834d34e66562abd17564675476dc9877', '{"files":[["count","actions:\n- {kind: SetVariable, id: add, variable: Global.n, value: =Global.n + 1}\n- {kind: SendActivity, id: tell, activity: ''{Global.n} of {CountRows(Conversation.messages)}''}\n"]],"env":{}}');
INSERT INTO public.bundles VALUES ('6901cce224fcac9215d6b039ad982e277a083c3f04e4201d8a15111d465d9af0', '{"files":[[".chat","{\"actions\":[{\"kind\":\"InvokeAzureAgent\",\"id\":\"reply\",\"displayName\":\"Reply\",\"agent\":{\"name\":\"CORE\"}}]}"]],"env":{}}');
INSERT INTO public.bundles VALUES ('81a7c49ba361eb692f03942cf60807c8d91eda64f61c7f28bfab4c372c852fdc', '{"files":[["limit-soon","actions:\n- {kind: Question, id: ask, question: Well?, variable: a, default: no answer, timeoutInMilliseconds: 10000}\n- {kind: SendActivity, id: tell, activity: ''{a}''}\n"]],"env":{}}');
INSERT INTO public.bundles VALUES ('483f862a197c19f7bd5375b43d1dd445b5ae9fd24a388f8772ab6a9a8cc99f85', '{"files":[["retry-soon","actions:\n- {kind: InvokeAzureAgent, id: call, agent: CORE, input: refuse, retry: {attempts: 2, delayInMilliseconds: 10000}}\n"]],"env":{}}');


--
-- Data for Name: chats; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.chats VALUES ('6225f7ca15514c4d888da0e17124d3d6', 'one', 'count', '{"n":2}', 1798552896686);
INSERT INTO public.chats VALUES ('297e1770b49d4b788cf32c441dbfaa26', 'one', NULL, '{}', 1798552897059);


--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.events VALUES (1, 4, '[{"at":1798552895106,"step":0,"start":{"action":"prepare"},"changes":[{"set":[["Local","price"],{"$decimal":"59.97"}]},{"set":[["Local","ratio"],{"$float":"0.3333333333333333"}]},{"set":[["Local","day"],{"$date":"2024-02-29"}]}],"then":{"finish":{"exit":"next","mark":"done"}}},{"at":1798552895106,"step":1,"start":{"action":"each"},"then":{"loop":[{"Value":1},{"Value":2},{"Value":3}]}},{"at":1798552895106,"step":1,"changes":[{"set":[["Local","item"],1]}],"then":{"pass":{"index":0,"total":3}}},{"at":1798552895106,"step":2,"start":{"action":"describe","parent":1,"passes":[0]},"opened":[{"key":1,"request":{"model":{"agent":"CORE","conversation":"conv_688cb7079d11e823","input":[{"id":"msg_6c7a99988c948e62","role":"user","content":[{"kind":"Text","value":"item 1"}]}],"arguments":{}}}}]}]');
INSERT INTO public.events VALUES (1, 8, '[{"at":1798552895252,"step":2,"settled":[1,{"reply":{"text":"re:item 1","model":"scripted","input_tokens":3,"output_tokens":2}}],"changes":[{"set":[["Agent"],{"name":"CORE","text":"re:item 1","response":"re:item 1","messages":[{"Id":"msg_890f1ffba3fbcec2","Role":"assistant","Author":"CORE","Text":"re:item 1","Metadata":{},"Content":[{"Type":"Text","Value":"re:item 1","MediaType":null}]}],"toolCalls":[],"error":null}]},{"set":[["Local","reply"],"re:item 1"]},{"append":["conv_688cb7079d11e823",[{"id":"msg_6c7a99988c948e62","role":"user","content":[{"kind":"Text","value":"item 1"}]},{"id":"msg_890f1ffba3fbcec2","role":"assistant","author":"CORE","content":[{"kind":"Text","value":"re:item 1"}]}]]},{"say":"re:item 1"},{"append":["conv_fe7146e25981f355",[{"id":"msg_890f1ffba3fbcec2","role":"assistant","author":"CORE","content":[{"kind":"Text","value":"re:item 1"}]}]]}],"then":{"finish":{"exit":"next","mark":"done"}}},{"at":1798552895252,"step":3,"start":{"action":"keep","parent":1,"passes":[0]},"changes":[{"insert":[["Workflow.Outputs","rows"],null,{"number":1,"text":"re:item 1"}]}],"then":{"finish":{"exit":"next","mark":"done"}}},{"at":1798552895252,"step":1,"changes":[{"set":[["Local","item"],2]}],"then":{"pass":{"index":1,"total":3}}},{"at":1798552895252,"step":4,"start":{"action":"describe","parent":1,"passes":[1]},"opened":[{"key":2,"request":{"model":{"agent":"CORE","conversation":"conv_bcb03644a1bdf4e3","input":[{"id":"msg_d9f7a78a21ca9f70","role":"user","content":[{"kind":"Text","value":"item 2"}]}],"arguments":{}}}}]}]');
INSERT INTO public.events VALUES (1, 12, '[{"at":1798552895288,"step":4,"settled":[2,{"reply":{"text":"re:item 2","model":"scripted","input_tokens":3,"output_tokens":2}}],"changes":[{"set":[["Agent"],{"name":"CORE","text":"re:item 2","response":"re:item 2","messages":[{"Id":"msg_769a2053b2d2b2dc","Role":"assistant","Author":"CORE","Text":"re:item 2","Metadata":{},"Content":[{"Type":"Text","Value":"re:item 2","MediaType":null}]}],"toolCalls":[],"error":null}]},{"set":[["Local","reply"],"re:item 2"]},{"append":["conv_bcb03644a1bdf4e3",[{"id":"msg_d9f7a78a21ca9f70","role":"user","content":[{"kind":"Text","value":"item 2"}]},{"id":"msg_769a2053b2d2b2dc","role":"assistant","author":"CORE","content":[{"kind":"Text","value":"re:item 2"}]}]]},{"say":"re:item 2"},{"append":["conv_fe7146e25981f355",[{"id":"msg_769a2053b2d2b2dc","role":"assistant","author":"CORE","content":[{"kind":"Text","value":"re:item 2"}]}]]}],"then":{"finish":{"exit":"next","mark":"done"}}},{"at":1798552895288,"step":5,"start":{"action":"keep","parent":1,"passes":[1]},"changes":[{"insert":[["Workflow.Outputs","rows"],null,{"number":2,"text":"re:item 2"}]}],"then":{"finish":{"exit":"next","mark":"done"}}},{"at":1798552895288,"step":1,"changes":[{"set":[["Local","item"],3]}],"then":{"pass":{"index":2,"total":3}}},{"at":1798552895288,"step":6,"start":{"action":"describe","parent":1,"passes":[2]},"opened":[{"key":3,"request":{"model":{"agent":"CORE","conversation":"conv_b435c899dce26bc4","input":[{"id":"msg_2f45aa3b3f3e0688","role":"user","content":[{"kind":"Text","value":"item 3"}]}],"arguments":{}}}}]}]');
INSERT INTO public.events VALUES (1, 16, '[{"at":1798552895316,"step":6,"settled":[3,{"reply":{"text":"re:item 3","model":"scripted","input_tokens":3,"output_tokens":2}}],"changes":[{"set":[["Agent"],{"name":"CORE","text":"re:item 3","response":"re:item 3","messages":[{"Id":"msg_33518129dc72156e","Role":"assistant","Author":"CORE","Text":"re:item 3","Metadata":{},"Content":[{"Type":"Text","Value":"re:item 3","MediaType":null}]}],"toolCalls":[],"error":null}]},{"set":[["Local","reply"],"re:item 3"]},{"append":["conv_b435c899dce26bc4",[{"id":"msg_2f45aa3b3f3e0688","role":"user","content":[{"kind":"Text","value":"item 3"}]},{"id":"msg_33518129dc72156e","role":"assistant","author":"CORE","content":[{"kind":"Text","value":"re:item 3"}]}]]},{"say":"re:item 3"},{"append":["conv_fe7146e25981f355",[{"id":"msg_33518129dc72156e","role":"assistant","author":"CORE","content":[{"kind":"Text","value":"re:item 3"}]}]]}],"then":{"finish":{"exit":"next","mark":"done"}}},{"at":1798552895316,"step":7,"start":{"action":"keep","parent":1,"passes":[2]},"changes":[{"insert":[["Workflow.Outputs","rows"],null,{"number":3,"text":"re:item 3"}]}],"then":{"finish":{"exit":"next","mark":"done"}}},{"at":1798552895316,"step":1,"then":{"finish":{"exit":"next","mark":"done"}}},{"at":1798552895316,"step":0,"then":{"end":"completed"}}]');
INSERT INTO public.events VALUES (2, 3, '[{"at":1798552895431,"step":0,"start":{"action":"start"},"changes":[{"set":[["Local","n"],0]}],"then":{"finish":{"exit":"next","mark":"done"}}},{"at":1798552895432,"step":1,"start":{"action":"divide"},"then":{"finish":{"exit":{"fail":{"action":"divide","message":"Invalid operation: division by zero."}},"mark":{"failed":"Invalid operation: division by zero."}}}},{"at":1798552895432,"step":0,"then":{"end":{"failed":{"action":"divide","message":"Invalid operation: division by zero."}}}}]');
INSERT INTO public.events VALUES (3, 3, '[{"at":1798552895573,"step":0,"start":{"action":"greet"},"changes":[{"say":"Hello"}],"then":{"finish":{"exit":"next","mark":"done"}}},{"at":1798552895573,"step":1,"start":{"action":"size"},"opened":[{"key":1,"request":{"question":{"action":"size","text":"Size?","choices":[{"value":"small","label":"small"},{"value":"large","label":"large"}],"allow_free_text":false,"default":null,"details":null}}}]},{"at":1798552895573,"step":0,"then":"pause"}]');
INSERT INTO public.events VALUES (4, 2, '[{"at":1798552895694,"step":0,"start":{"action":"clock"},"opened":[{"key":1,"request":{"approval":[{"action":"clock","text":"Allow a call of `current_time` with these arguments?","choices":[{"value":"approve","label":"Approve"},{"value":"reject","label":"Reject"}],"allow_free_text":false,"default":null,"details":{}},{"target":{"function":"current_time"},"arguments":{}}]}}]},{"at":1798552895694,"step":0,"then":"pause"}]');
INSERT INTO public.events VALUES (5, 8, '[{"at":1798552895807,"step":0,"start":{"action":"both"},"then":{"fork":{"total":3,"items":null}}},{"at":1798552895807,"step":0,"then":{"branch":{"index":0,"total":3}}},{"at":1798552895807,"step":0,"then":{"branch":{"index":1,"total":3}}},{"at":1798552895807,"step":0,"then":{"branch":{"index":2,"total":3}}},{"at":1798552895807,"thread":1,"step":1,"start":{"action":"first","parent":0,"branch":[0,0]},"opened":[{"key":1,"request":{"question":{"action":"first","text":"First?","choices":[],"allow_free_text":true,"default":null,"details":null}}}]},{"at":1798552895807,"thread":2,"step":2,"start":{"action":"second","parent":0,"branch":[0,1]},"opened":[{"key":2,"request":{"question":{"action":"second","text":"Second?","choices":[],"allow_free_text":true,"default":null,"details":null}}}]},{"at":1798552895807,"thread":3,"step":3,"start":{"action":"third","parent":0,"branch":[0,2]},"opened":[{"key":3,"request":{"question":{"action":"third","text":"Third?","choices":[],"allow_free_text":true,"default":null,"details":null}}}]},{"at":1798552895807,"step":0,"then":"pause"}]');
INSERT INTO public.events VALUES (8, 4, '[{"at":1798552896212,"step":0,"then":{"end":"cancelled"}}]');
INSERT INTO public.events VALUES (6, 2, '[{"at":1798552895935,"step":0,"start":{"action":"ask"},"opened":[{"key":1,"request":{"question":{"action":"ask","text":"Well?","choices":[],"allow_free_text":true,"default":"no answer","details":null}},"deadline":4798552895935}]},{"at":1798552895935,"step":0,"then":"pause"}]');
INSERT INTO public.events VALUES (7, 2, '[{"at":1798552896071,"step":0,"settled":[1,{"failed":"the model `scripted` failed: HTTP 400 Bad Request: not now"}],"changes":[{"set":[["Agent"],{"name":"CORE","text":null,"response":null,"messages":[],"toolCalls":[],"error":"the model `scripted` failed: HTTP 400 Bad Request: not now"}]}],"then":{"retry":"the model `scripted` failed: HTTP 400 Bad Request: not now"},"opened":[{"key":2,"request":"delay","deadline":4798552896071}]}]');
INSERT INTO public.events VALUES (9, 5, '[{"at":1798552896339,"step":1,"start":{"action":"divide"},"changes":[{"set":[["Local","share"],3]}],"then":{"finish":{"exit":"next","mark":"done"}}},{"at":1798552896339,"step":2,"start":{"action":"who"},"opened":[{"key":1,"request":{"question":{"action":"who","text":"Who gets 3?","choices":[],"allow_free_text":true,"default":null,"details":null}}}]},{"at":1798552896339,"step":0,"then":"pause"}]');
INSERT INTO public.events VALUES (5, 9, '[{"at":1798552896411,"thread":2,"step":2,"settled":[2,{"answer":"två"}],"changes":[{"set":[["Local","b"],"två"]},{"set":[["System","LastMessage"],{"Id":"msg_ae9d3f5f4e15497d","Role":"user","Author":null,"Text":"två","Metadata":{},"Content":[{"Type":"Text","Value":"två","MediaType":null}]}]},{"set":[["System","LastMessageText"],"två"]},{"set":[["System","LastMessageId"],"msg_ae9d3f5f4e15497d"]},{"append":["conv_8b997d474b5e9bc8",[{"id":"msg_ae9d3f5f4e15497d","role":"user","content":[{"kind":"Text","value":"två"}]}]]}],"then":{"finish":{"exit":"next","mark":"done"}}}]');
INSERT INTO public.events VALUES (11, 3, '[{"at":1798552896777,"step":0,"start":{"action":"add"},"changes":[{"set":[["Global","n"],2]}],"then":{"finish":{"exit":"next","mark":"done"}}},{"at":1798552896777,"step":1,"start":{"action":"tell"},"changes":[{"say":"2 of 3"}],"then":{"finish":{"exit":"next","mark":"done"}}},{"at":1798552896777,"step":0,"then":{"end":"completed"}}]');
INSERT INTO public.events VALUES (12, 1, '[{"at":1798552896933,"step":0,"start":{"action":"reply"},"opened":[{"key":1,"request":{"model":{"agent":"CORE","conversation":"conv_648987d085d529b7","input":[],"arguments":{}}}}]}]');
INSERT INTO public.events VALUES (13, 3, '[{"at":1798552897140,"step":0,"settled":[1,{"reply":{"text":"re:two","model":"scripted","input_tokens":3,"output_tokens":2}}],"changes":[{"set":[["Agent"],{"name":"CORE","text":"re:two","response":"re:two","messages":[{"Id":"msg_a9b2099347f90026","Role":"assistant","Author":"CORE","Text":"re:two","Metadata":{},"Content":[{"Type":"Text","Value":"re:two","MediaType":null}]}],"toolCalls":[],"error":null}]},{"append":["conv_2a5ae51678791827",[{"id":"msg_a9b2099347f90026","role":"assistant","author":"CORE","content":[{"kind":"Text","value":"re:two"}]}]]},{"say":"re:two"}],"then":{"finish":{"exit":"next","mark":"done"}}},{"at":1798552897140,"step":0,"then":{"end":"completed"}}]');
INSERT INTO public.events VALUES (7, 1, '[{"at":1798552896043,"step":0,"start":{"action":"call"},"opened":[{"key":1,"request":{"model":{"agent":"CORE","conversation":"conv_0f6cf06ba7e65c36","input":[{"id":"msg_daccb61cc893722b","role":"user","content":[{"kind":"Text","value":"refuse"}]}],"arguments":{}}}}]}]');
INSERT INTO public.events VALUES (8, 3, '[{"at":1798552896132,"step":0,"start":{"action":"greet"},"changes":[{"say":"Hello"}],"then":{"finish":{"exit":"next","mark":"done"}}},{"at":1798552896132,"step":1,"start":{"action":"size"},"opened":[{"key":1,"request":{"question":{"action":"size","text":"Size?","choices":[{"value":"small","label":"small"},{"value":"large","label":"large"}],"allow_free_text":false,"default":null,"details":null}}}]},{"at":1798552896132,"step":0,"then":"pause"}]');
INSERT INTO public.events VALUES (5, 10, '[{"at":1798552896478,"step":0,"then":"pause"}]');
INSERT INTO public.events VALUES (10, 3, '[{"at":1798552896629,"step":0,"start":{"action":"add"},"changes":[{"set":[["Global","n"],1]}],"then":{"finish":{"exit":"next","mark":"done"}}},{"at":1798552896629,"step":1,"start":{"action":"tell"},"changes":[{"say":"1 of 1"}],"then":{"finish":{"exit":"next","mark":"done"}}},{"at":1798552896629,"step":0,"then":{"end":"completed"}}]');
INSERT INTO public.events VALUES (13, 1, '[{"at":1798552897121,"step":0,"start":{"action":"reply"},"opened":[{"key":1,"request":{"model":{"agent":"CORE","conversation":"conv_2a5ae51678791827","input":[],"arguments":{}}}}]}]');
INSERT INTO public.events VALUES (15, 1, '[{"at":1798552897488,"step":0,"start":{"action":"call"},"opened":[{"key":1,"request":{"model":{"agent":"CORE","conversation":"conv_54803d58a2d68c4a","input":[{"id":"msg_6f5cee29eb11ecaa","role":"user","content":[{"kind":"Text","value":"refuse"}]}],"arguments":{}}}}]}]');
INSERT INTO public.events VALUES (15, 2, '[{"at":1798552897503,"step":0,"settled":[1,{"failed":"the model `scripted` failed: HTTP 400 Bad Request: not now"}],"changes":[{"set":[["Agent"],{"name":"CORE","text":null,"response":null,"messages":[],"toolCalls":[],"error":"the model `scripted` failed: HTTP 400 Bad Request: not now"}]}],"then":{"retry":"the model `scripted` failed: HTTP 400 Bad Request: not now"},"opened":[{"key":2,"request":"delay","deadline":1798552907503}]}]');
INSERT INTO public.events VALUES (9, 2, '[{"at":1798552896249,"step":0,"start":{"action":"start"},"changes":[{"set":[["Local","n"],0]}],"then":{"finish":{"exit":"next","mark":"done"}}},{"at":1798552896250,"step":0,"changes":[{"set":[["Local","n"],4]}],"then":"rerun"}]');
INSERT INTO public.events VALUES (12, 3, '[{"at":1798552896955,"step":0,"settled":[1,{"reply":{"text":"re:one","model":"scripted","input_tokens":3,"output_tokens":2}}],"changes":[{"set":[["Agent"],{"name":"CORE","text":"re:one","response":"re:one","messages":[{"Id":"msg_a3df89aafebb8c6d","Role":"assistant","Author":"CORE","Text":"re:one","Metadata":{},"Content":[{"Type":"Text","Value":"re:one","MediaType":null}]}],"toolCalls":[],"error":null}]},{"append":["conv_648987d085d529b7",[{"id":"msg_a3df89aafebb8c6d","role":"assistant","author":"CORE","content":[{"kind":"Text","value":"re:one"}]}]]},{"say":"re:one"}],"then":{"finish":{"exit":"next","mark":"done"}}},{"at":1798552896955,"step":0,"then":{"end":"completed"}}]');
INSERT INTO public.events VALUES (14, 2, '[{"at":1798552897374,"step":0,"start":{"action":"ask"},"opened":[{"key":1,"request":{"question":{"action":"ask","text":"Well?","choices":[],"allow_free_text":true,"default":"no answer","details":null}},"deadline":1798552907374}]},{"at":1798552897374,"step":0,"then":"pause"}]');


--
-- Data for Name: runs; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (4, '4f37afa822694d2b8cb5af7661d3f34b', 'approve', false, NULL, '{"id":"4f37afa822694d2b8cb5af7661d3f34b","workflow":"approve","name":"approve","plain_chat":false,"chat":null,"message":"","offline":false,"origin":null,"created_at":1798552895628}', 2, 'waiting', '[{"id":"clock","key":"1","step":0,"text":"Allow a call of `current_time` with these arguments?","choices":[{"value":"approve","label":"Approve"},{"value":"reject","label":"Reject"}],"allow_free_text":false,"default":null,"details":{}}]', 0, NULL, NULL, NULL, NULL, NULL, 3);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (5, 'b84aa2b1985d4a1aa6522858355a75b6', 'both', false, NULL, '{"id":"b84aa2b1985d4a1aa6522858355a75b6","workflow":"both","name":"both","plain_chat":false,"chat":null,"message":"","offline":false,"origin":null,"created_at":1798552895730}', 10, 'waiting', '[{"id":"first","key":"1","step":1,"text":"First?","choices":[],"allow_free_text":true,"default":null,"details":null},{"id":"third","key":"3","step":3,"text":"Third?","choices":[],"allow_free_text":true,"default":null,"details":null}]', 0, NULL, NULL, NULL, NULL, NULL, 6);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (1, '00ee96775f894b25bfaeb6bd39311813', 'order', false, NULL, '{"id":"00ee96775f894b25bfaeb6bd39311813","workflow":"order","name":"order","plain_chat":false,"chat":null,"message":"","offline":false,"origin":null,"created_at":1798552894907}', 16, 'completed', '[]', 15, NULL, 1798552895316, NULL, NULL, NULL, 3);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (2, '7c8348fab7ed44fba97cddfb7e5a24ab', 'divide', false, NULL, '{"id":"7c8348fab7ed44fba97cddfb7e5a24ab","workflow":"divide","name":"divide","plain_chat":false,"chat":null,"message":"","offline":false,"origin":null,"created_at":1798552895344}', 3, 'failed', '[]', 0, NULL, 1798552895432, NULL, NULL, NULL, 3);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (3, '11164fa71a634cfa832ad50123c40361', 'ask', false, NULL, '{"id":"11164fa71a634cfa832ad50123c40361","workflow":"ask","name":"ask","plain_chat":false,"chat":null,"message":"","offline":false,"origin":null,"created_at":1798552895478}', 3, 'waiting', '[{"id":"size","key":"1","step":1,"text":"Size?","choices":[{"value":"small","label":"small"},{"value":"large","label":"large"}],"allow_free_text":false,"default":null,"details":null}]', 0, NULL, NULL, NULL, NULL, NULL, 3);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (7, '6a45395eab76470f8894be571577fe7b', 'retry-late', false, NULL, '{"id":"6a45395eab76470f8894be571577fe7b","workflow":"retry-late","name":"retry-late","plain_chat":false,"chat":null,"message":"","offline":false,"origin":null,"created_at":1798552895988}', 2, 'running', '[]', 0, NULL, NULL, NULL, 8, 'graphile_worker_33ca74aa6db730edf9', 2);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (6, 'c5f02805b6ca4efb916311fb8a43934e', 'limit-late', false, NULL, '{"id":"c5f02805b6ca4efb916311fb8a43934e","workflow":"limit-late","name":"limit-late","plain_chat":false,"chat":null,"message":"","offline":false,"origin":null,"created_at":1798552895856}', 2, 'waiting', '[{"id":"ask","key":"1","step":0,"text":"Well?","choices":[],"allow_free_text":true,"default":"no answer","details":null}]', 0, 4798552895935, NULL, NULL, 7, NULL, 3);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (9, '72135ada783c4430bbe84fbee370c7cb', 'divide', false, NULL, '{"id":"72135ada783c4430bbe84fbee370c7cb","workflow":"divide","name":"divide","plain_chat":false,"chat":null,"message":"","offline":false,"origin":"7c8348fab7ed44fba97cddfb7e5a24ab","created_at":1798552896250}', 5, 'waiting', '[{"id":"who","key":"1","step":2,"text":"Who gets 3?","choices":[],"allow_free_text":true,"default":null,"details":null}]', 0, NULL, NULL, NULL, NULL, NULL, 3);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (8, 'ea4ecd31591f4c38b13611116eac6229', 'ask', false, NULL, '{"id":"ea4ecd31591f4c38b13611116eac6229","workflow":"ask","name":"ask","plain_chat":false,"chat":null,"message":"","offline":false,"origin":null,"created_at":1798552896096}', 4, 'cancelled', '[]', 0, NULL, 1798552896212, NULL, NULL, NULL, 4);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (13, '52c3a6f5f0144bb194cd08e02fe22433', 'CORE', true, '297e1770b49d4b788cf32c441dbfaa26', '{"id":"52c3a6f5f0144bb194cd08e02fe22433","workflow":"CORE","name":"CORE","plain_chat":true,"chat":"297e1770b49d4b788cf32c441dbfaa26","message":"two","offline":false,"origin":null,"created_at":1798552897059}', 3, 'completed', '[]', 5, NULL, 1798552897140, '"re:two"', NULL, NULL, 3);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (10, 'e87b4bc45ceb4ba58e7ba889b0c444ce', 'count', false, '6225f7ca15514c4d888da0e17124d3d6', '{"id":"e87b4bc45ceb4ba58e7ba889b0c444ce","workflow":"count","name":"count","plain_chat":false,"chat":"6225f7ca15514c4d888da0e17124d3d6","message":"one","offline":false,"origin":null,"created_at":1798552896576}', 3, 'completed', '[]', 0, NULL, 1798552896629, '"1 of 1"', NULL, NULL, 3);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (11, 'd4ae9f944de54dd2a0d1388d5a256ea5', 'count', false, '6225f7ca15514c4d888da0e17124d3d6', '{"id":"d4ae9f944de54dd2a0d1388d5a256ea5","workflow":"count","name":"count","plain_chat":false,"chat":"6225f7ca15514c4d888da0e17124d3d6","message":"two","offline":false,"origin":null,"created_at":1798552896686}', 3, 'completed', '[]', 0, NULL, 1798552896777, '"2 of 3"', NULL, NULL, 3);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (12, '0e525e2333fb49cdbc7a61cf2a768df8', 'CORE', true, '297e1770b49d4b788cf32c441dbfaa26', '{"id":"0e525e2333fb49cdbc7a61cf2a768df8","workflow":"CORE","name":"CORE","plain_chat":true,"chat":"297e1770b49d4b788cf32c441dbfaa26","message":"one","offline":false,"origin":null,"created_at":1798552896872}', 3, 'completed', '[]', 5, NULL, 1798552896955, '"re:one"', NULL, NULL, 3);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (14, '78af13f241c1468fbbb295d9057049c2', 'limit-soon', false, NULL, '{"id":"78af13f241c1468fbbb295d9057049c2","workflow":"limit-soon","name":"limit-soon","plain_chat":false,"chat":null,"message":"","offline":false,"origin":null,"created_at":1798552897323}', 2, 'waiting', '[{"id":"ask","key":"1","step":0,"text":"Well?","choices":[],"allow_free_text":true,"default":"no answer","details":null}]', 0, 1798552907374, NULL, NULL, 17, NULL, 3);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (15, '54e0ae4996194274b8d886a9b2b80ab5', 'retry-soon', false, NULL, '{"id":"54e0ae4996194274b8d886a9b2b80ab5","workflow":"retry-soon","name":"retry-soon","plain_chat":false,"chat":null,"message":"","offline":false,"origin":null,"created_at":1798552897428}', 2, 'running', '[]', 0, NULL, NULL, NULL, 18, 'graphile_worker_33ca74aa6db730edf9', 2);


--
-- Data for Name: settings; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: starts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.starts VALUES (1, 1, '90d2f0cc8339d6967e7ae39bd99d3a486ffddf4e02e3ca4562ca98342a34a895', '{"message":"","inputs":{"count":3,"input":""},"history":[],"global":{},"env":{},"max_steps":100,"seed":18334513495980241749,"detail":true}', '{"model":null,"reasoning_effort":null,"verbosity":null,"structured":false}');
INSERT INTO public.starts VALUES (2, 1, '9ed611ef776ce78c4601a213a856a23a90ed762c6fd562c102ab11d287cd085d', '{"message":"","inputs":{"input":""},"history":[],"global":{},"env":{},"max_steps":100,"seed":4771665146198675265,"detail":true}', '{"model":null,"reasoning_effort":null,"verbosity":null,"structured":false}');
INSERT INTO public.starts VALUES (3, 1, '6b4377d6d39c1ae93af263d4513110ea27fbd299322d89e3e8acd61865d61f72', '{"message":"","inputs":{"input":""},"history":[],"global":{},"env":{},"max_steps":100,"seed":11290058691331559186,"detail":true}', '{"model":null,"reasoning_effort":null,"verbosity":null,"structured":false}');
INSERT INTO public.starts VALUES (4, 1, '720df804ceb0c712bd329b368d94219d1e3c854785dc7087fd0156788325f3b0', '{"message":"","inputs":{"input":""},"history":[],"global":{},"env":{},"max_steps":100,"seed":3692271838666224935,"detail":true}', '{"model":null,"reasoning_effort":null,"verbosity":null,"structured":false}');
INSERT INTO public.starts VALUES (5, 1, '8280b9bf9ba2775c07e0974b5c5d4067cf92b695e7dd6df03220f52e02e857d7', '{"message":"","inputs":{"input":""},"history":[],"global":{},"env":{},"max_steps":100,"seed":10059208987869354952,"detail":true}', '{"model":null,"reasoning_effort":null,"verbosity":null,"structured":false}');
INSERT INTO public.starts VALUES (6, 1, '07ec2b093326735429f5852a876eb38a8fa0846542529d85c7ee37bdf4191de3', '{"message":"","inputs":{"input":""},"history":[],"global":{},"env":{},"max_steps":100,"seed":10498828007227674618,"detail":true}', '{"model":null,"reasoning_effort":null,"verbosity":null,"structured":false}');
INSERT INTO public.starts VALUES (7, 1, '68a66c1b28b561e219f67be6293eb20d14b51341d88014db281846c84f669e17', '{"message":"","inputs":{"input":""},"history":[],"global":{},"env":{},"max_steps":100,"seed":14409405069211313890,"detail":true}', '{"model":null,"reasoning_effort":null,"verbosity":null,"structured":false}');
INSERT INTO public.starts VALUES (8, 1, '6b4377d6d39c1ae93af263d4513110ea27fbd299322d89e3e8acd61865d61f72', '{"message":"","inputs":{"input":""},"history":[],"global":{},"env":{},"max_steps":100,"seed":6451143491001904622,"detail":true}', '{"model":null,"reasoning_effort":null,"verbosity":null,"structured":false}');
INSERT INTO public.starts VALUES (9, 1, '200b87005c1a1d9f1d6b88a03956628c59d35b27bac4d06ed7478371c22359e4', '{"message":"","inputs":{"input":""},"history":[],"global":{},"env":{},"max_steps":100,"seed":4771665146198675265,"detail":true}', '{"model":null,"reasoning_effort":null,"verbosity":null,"structured":false}');
INSERT INTO public.starts VALUES (10, 1, 'd484c1fe73f8dcdcd1e8b3f4f414bf4f834d34e66562abd17564675476dc9877', '{"message":"one","inputs":{"input":"one"},"history":[],"global":{},"env":{},"max_steps":100,"seed":13034909814244105018,"detail":true}', '{"model":null,"reasoning_effort":null,"verbosity":null,"structured":false}');
INSERT INTO public.starts VALUES (11, 1, 'd484c1fe73f8dcdcd1e8b3f4f414bf4f834d34e66562abd17564675476dc9877', '{"message":"two","inputs":{"input":"two"},"history":[{"id":"","role":"user","content":[{"kind":"Text","value":"one"}]},{"id":"","role":"assistant","content":[{"kind":"Text","value":"1 of 1"}]}],"global":{"n":1},"env":{},"max_steps":100,"seed":10036011718089228409,"detail":true}', '{"model":null,"reasoning_effort":null,"verbosity":null,"structured":false}');
INSERT INTO public.starts VALUES (12, 1, '6901cce224fcac9215d6b039ad982e277a083c3f04e4201d8a15111d465d9af0', '{"message":"one","inputs":{"input":"one"},"history":[],"global":{},"env":{},"max_steps":100,"seed":7244470805270440375,"detail":true}', '{"model":null,"reasoning_effort":"low","verbosity":null,"structured":false}');
INSERT INTO public.starts VALUES (13, 1, '6901cce224fcac9215d6b039ad982e277a083c3f04e4201d8a15111d465d9af0', '{"message":"two","inputs":{"input":"two"},"history":[{"id":"","role":"user","content":[{"kind":"Text","value":"one"}]},{"id":"","role":"assistant","content":[{"kind":"Text","value":"re:one"}]}],"global":{},"env":{},"max_steps":100,"seed":3052003582170175527,"detail":true}', '{"model":null,"reasoning_effort":"low","verbosity":null,"structured":false}');
INSERT INTO public.starts VALUES (14, 1, '81a7c49ba361eb692f03942cf60807c8d91eda64f61c7f28bfab4c372c852fdc', '{"message":"","inputs":{"input":""},"history":[],"global":{},"env":{},"max_steps":100,"seed":388884990960162119,"detail":true}', '{"model":null,"reasoning_effort":null,"verbosity":null,"structured":false}');
INSERT INTO public.starts VALUES (15, 1, '483f862a197c19f7bd5375b43d1dd445b5ae9fd24a388f8772ab6a9a8cc99f85', '{"message":"","inputs":{"input":""},"history":[],"global":{},"env":{},"max_steps":100,"seed":7497278575479416895,"detail":true}', '{"model":null,"reasoning_effort":null,"verbosity":null,"structured":false}');


--
-- Data for Name: versions; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.versions OVERRIDING SYSTEM VALUE VALUES (1, 'notes', 'saved', 1798552897178, '"# first\n"');
INSERT INTO public.versions OVERRIDING SYSTEM VALUE VALUES (2, 'notes', 'saved', 1798552897235, '"# second\r\n"');
INSERT INTO public.versions OVERRIDING SYSTEM VALUE VALUES (3, 'notes', 'deleted', 1798552897264, '"# second\r\n"');


--
-- Name: job_queues_id_seq; Type: SEQUENCE SET; Schema: graphile_worker; Owner: -
--

SELECT pg_catalog.setval('graphile_worker.job_queues_id_seq', 1, false);


--
-- Name: jobs_id_seq1; Type: SEQUENCE SET; Schema: graphile_worker; Owner: -
--

SELECT pg_catalog.setval('graphile_worker.jobs_id_seq1', 18, true);


--
-- Name: tasks_id_seq; Type: SEQUENCE SET; Schema: graphile_worker; Owner: -
--

SELECT pg_catalog.setval('graphile_worker.tasks_id_seq', 2, true);


--
-- Name: runs_position_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.runs_position_seq', 15, true);


--
-- Name: versions_number_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.versions_number_seq', 3, true);


--
-- Name: _private_job_retirements _private_job_retirements_pkey; Type: CONSTRAINT; Schema: graphile_worker; Owner: -
--

ALTER TABLE ONLY graphile_worker._private_job_retirements
    ADD CONSTRAINT _private_job_retirements_pkey PRIMARY KEY (id);


--
-- Name: _private_workers _private_workers_pkey; Type: CONSTRAINT; Schema: graphile_worker; Owner: -
--

ALTER TABLE ONLY graphile_worker._private_workers
    ADD CONSTRAINT _private_workers_pkey PRIMARY KEY (id);


--
-- Name: _private_job_queues job_queues_pkey1; Type: CONSTRAINT; Schema: graphile_worker; Owner: -
--

ALTER TABLE ONLY graphile_worker._private_job_queues
    ADD CONSTRAINT job_queues_pkey1 PRIMARY KEY (id);


--
-- Name: _private_job_queues job_queues_queue_name_key; Type: CONSTRAINT; Schema: graphile_worker; Owner: -
--

ALTER TABLE ONLY graphile_worker._private_job_queues
    ADD CONSTRAINT job_queues_queue_name_key UNIQUE (queue_name);


--
-- Name: _private_jobs jobs_key_key1; Type: CONSTRAINT; Schema: graphile_worker; Owner: -
--

ALTER TABLE ONLY graphile_worker._private_jobs
    ADD CONSTRAINT jobs_key_key1 UNIQUE (key);


--
-- Name: _private_jobs jobs_pkey1; Type: CONSTRAINT; Schema: graphile_worker; Owner: -
--

ALTER TABLE ONLY graphile_worker._private_jobs
    ADD CONSTRAINT jobs_pkey1 PRIMARY KEY (id);


--
-- Name: _private_known_crontabs known_crontabs_pkey; Type: CONSTRAINT; Schema: graphile_worker; Owner: -
--

ALTER TABLE ONLY graphile_worker._private_known_crontabs
    ADD CONSTRAINT known_crontabs_pkey PRIMARY KEY (identifier);


--
-- Name: migrations migrations_pkey; Type: CONSTRAINT; Schema: graphile_worker; Owner: -
--

ALTER TABLE ONLY graphile_worker.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);


--
-- Name: _private_tasks tasks_identifier_key; Type: CONSTRAINT; Schema: graphile_worker; Owner: -
--

ALTER TABLE ONLY graphile_worker._private_tasks
    ADD CONSTRAINT tasks_identifier_key UNIQUE (identifier);


--
-- Name: _private_tasks tasks_pkey; Type: CONSTRAINT; Schema: graphile_worker; Owner: -
--

ALTER TABLE ONLY graphile_worker._private_tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id);


--
-- Name: _sqlx_migrations _sqlx_migrations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);


--
-- Name: bundles bundles_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.bundles
    ADD CONSTRAINT bundles_pkey PRIMARY KEY (hash);


--
-- Name: chats chats_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.chats
    ADD CONSTRAINT chats_pkey PRIMARY KEY (id);


--
-- Name: events events_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (run, last_event);


--
-- Name: runs runs_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_id_key UNIQUE (id);


--
-- Name: runs runs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY ("position");


--
-- Name: settings settings_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);


--
-- Name: starts starts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.starts
    ADD CONSTRAINT starts_pkey PRIMARY KEY (run);


--
-- Name: versions versions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.versions
    ADD CONSTRAINT versions_pkey PRIMARY KEY (number);


--
-- Name: _private_workers_last_heartbeat_at_idx; Type: INDEX; Schema: graphile_worker; Owner: -
--

CREATE INDEX _private_workers_last_heartbeat_at_idx ON graphile_worker._private_workers USING btree (last_heartbeat_at);


--
-- Name: jobs_main_index; Type: INDEX; Schema: graphile_worker; Owner: -
--

CREATE INDEX jobs_main_index ON graphile_worker._private_jobs USING btree (priority, run_at) INCLUDE (id, task_id, job_queue_id) WHERE (is_available = true);


--
-- Name: jobs_no_queue_index; Type: INDEX; Schema: graphile_worker; Owner: -
--

CREATE INDEX jobs_no_queue_index ON graphile_worker._private_jobs USING btree (priority, run_at) INCLUDE (id, task_id) WHERE ((is_available = true) AND (job_queue_id IS NULL));


--
-- Name: one_unfinished_run_in_a_chat; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX one_unfinished_run_in_a_chat ON public.runs USING btree (chat) WHERE ((chat IS NOT NULL) AND (ended_at IS NULL));


--
-- Name: runs_by_chat; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX runs_by_chat ON public.runs USING btree (chat, "position") WHERE (chat IS NOT NULL);


--
-- Name: runs_by_status; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX runs_by_status ON public.runs USING btree (status, "position");


--
-- Name: runs_by_workflow; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX runs_by_workflow ON public.runs USING btree (workflow, "position");


--
-- Name: runs_by_workflow_and_status; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX runs_by_workflow_and_status ON public.runs USING btree (workflow, status, "position");


--
-- Name: starts_by_bundle; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX starts_by_bundle ON public.starts USING btree (bundle);


--
-- Name: versions_by_file; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX versions_by_file ON public.versions USING btree (file, number);


--
-- Name: _private_job_retirements _private_job_retirements_id_fkey; Type: FK CONSTRAINT; Schema: graphile_worker; Owner: -
--

ALTER TABLE ONLY graphile_worker._private_job_retirements
    ADD CONSTRAINT _private_job_retirements_id_fkey FOREIGN KEY (id) REFERENCES graphile_worker._private_jobs(id) ON DELETE CASCADE;


--
-- Name: events events_run_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_run_fkey FOREIGN KEY (run) REFERENCES public.runs("position") ON DELETE CASCADE;


--
-- Name: runs runs_chat_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_chat_fkey FOREIGN KEY (chat) REFERENCES public.chats(id) ON DELETE CASCADE;


--
-- Name: starts starts_bundle_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.starts
    ADD CONSTRAINT starts_bundle_fkey FOREIGN KEY (bundle) REFERENCES public.bundles(hash);


--
-- Name: starts starts_run_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.starts
    ADD CONSTRAINT starts_run_fkey FOREIGN KEY (run) REFERENCES public.runs("position") ON DELETE CASCADE;


--
-- Name: _private_job_queues; Type: ROW SECURITY; Schema: graphile_worker; Owner: -
--

ALTER TABLE graphile_worker._private_job_queues ENABLE ROW LEVEL SECURITY;

--
-- Name: _private_jobs; Type: ROW SECURITY; Schema: graphile_worker; Owner: -
--

ALTER TABLE graphile_worker._private_jobs ENABLE ROW LEVEL SECURITY;

--
-- Name: _private_known_crontabs; Type: ROW SECURITY; Schema: graphile_worker; Owner: -
--

ALTER TABLE graphile_worker._private_known_crontabs ENABLE ROW LEVEL SECURITY;

--
-- Name: _private_tasks; Type: ROW SECURITY; Schema: graphile_worker; Owner: -
--

ALTER TABLE graphile_worker._private_tasks ENABLE ROW LEVEL SECURITY;

--
-- PostgreSQL database dump complete
--


