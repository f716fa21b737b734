CREATE TABLE memcar_schema (version integer NOT NULL);
INSERT INTO memcar_schema VALUES (0);

-- Ids are bytes, since they may hold any character and must sort alike everywhere.
CREATE TABLE memcar_journals (
    tenant bytea,
    user_id bytea,
    revision bigint NOT NULL,
    erased_at bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (tenant, user_id)
);

CREATE TABLE memcar_records (
    tenant bytea,
    user_id bytea,
    revision bigint,
    record bytea NOT NULL,
    stamp bigint NOT NULL,
    PRIMARY KEY (tenant, user_id, revision)
);

CREATE TABLE memcar_blobs (
    tenant bytea,
    user_id bytea,
    digest bytea,
    body bytea NOT NULL,
    PRIMARY KEY (tenant, user_id, digest)
);

CREATE TABLE memcar_vectors (
    tenant bytea,
    user_id bytea,
    source bigint,
    first_byte integer,
    end_byte integer,
    vector bytea NOT NULL,
    model bigint NOT NULL,
    PRIMARY KEY (tenant, user_id, source, first_byte, end_byte)
);

CREATE TABLE memcar_claims (
    tenant bytea,
    user_id bytea,
    duty text,
    holder bigint NOT NULL,
    ends timestamptz NOT NULL,
    PRIMARY KEY (tenant, user_id, duty)
);
