PRAGMA application_id = 0;
PRAGMA auto_vacuum = 0;
PRAGMA journal_mode = delete;
PRAGMA user_version = 0;
BEGIN TRANSACTION;
CREATE TABLE notes (id INTEGER PRIMARY KEY, author, body, archived);
INSERT INTO "notes" VALUES(1,'cy','Buy flour',1);
CREATE TABLE pact_credentials (
            hash TEXT PRIMARY KEY, kind TEXT NOT NULL, principal TEXT NOT NULL, terms TEXT NOT NULL,
            expires TEXT NOT NULL
        );
INSERT INTO "pact_credentials" VALUES('4d0f11472e7bcdaf10bd2232ab066f1219359982414b16579c0527b06cebd08d','token','agent:tidy-bot','{"name":"agent:tidy-bot","may_approve":false,"operations":null,"person":null}','2126-12-01T14:55:25.106079+00:00');
CREATE TABLE pact_events (
        position INTEGER PRIMARY KEY,
        v INTEGER NOT NULL, stream TEXT NOT NULL, seq INTEGER NOT NULL, epoch INTEGER NOT NULL,
        type TEXT NOT NULL, at TEXT NOT NULL, prev TEXT NOT NULL, data TEXT NOT NULL, hash TEXT NOT NULL,
        UNIQUE (stream, seq)
    );
INSERT INTO "pact_events" VALUES(1,1,'credentials',1,0,'credential.changed','2026-12-25T14:55:25.104985+00:00','','{"principal":"agent:tidy-bot","change":"token issued"}','4d7863d87151eb8224c1ab5b80d9240d666f3bbab3b72354f8b3ba05236a3577');
INSERT INTO "pact_events" VALUES(2,1,'plan/938e9c219225beb1',1,0,'plan.proposed','2026-12-25T14:55:25.157714+00:00','','{"v":1,"id":"938e9c219225beb1","operation":"archive_notes","title":"Archive an author''s notes","input":{"author":"\"cy\""},"by":"agent:tidy-bot","person":null,"at":"2026-12-25T14:55:25.136574Z","effects":[{"kind":"modified","table":"notes","name":"#1","fields":[{"column":"archived","before":"0","after":"1"}],"text":"In notes, change #1: archived from 0 to 1."},{"kind":"sent","table":"outbox","name":"archived","fields":[{"column":"author","before":null,"after":"\"cy\""}],"text":"Send archived: author \"cy\"."}],"guarantees":["Nothing in notes.body changes."],"postconditions":[],"step_up":false,"reverses":null,"basis":"b1edc196f68667942fa22c8b7061370438ca95d12f04337747ef5ff725b944eb"}','6dc68bae0fe73c0756758dbf84dc23a24b567333d75828b7439b1d2e785637cc');
INSERT INTO "pact_events" VALUES(3,1,'plan/938e9c219225beb1',2,0,'plan.previewed','2026-12-25T14:55:25.161888+00:00','6dc68bae0fe73c0756758dbf84dc23a24b567333d75828b7439b1d2e785637cc','{"plan_hash":"070b4f8ce3cc85dda16b383c138b71f5f2a2e124e2e33fa98b44e9a24e165a69","basis":"b1edc196f68667942fa22c8b7061370438ca95d12f04337747ef5ff725b944eb"}','50ac419537c269a69813b445f1c197d8a4ece419643bc834cabd5c022172a29f');
INSERT INTO "pact_events" VALUES(4,1,'plan/938e9c219225beb1',3,0,'plan.approved','2026-12-25T14:55:25.183337+00:00','50ac419537c269a69813b445f1c197d8a4ece419643bc834cabd5c022172a29f','{"plan_hash":"070b4f8ce3cc85dda16b383c138b71f5f2a2e124e2e33fa98b44e9a24e165a69","basis":"b1edc196f68667942fa22c8b7061370438ca95d12f04337747ef5ff725b944eb","by":"person:ada","expires":"2026-12-25T15:10:25.183188Z"}','8a303bb71eda4a372c426be4d619f3c5f335c1f5dfd694f2d6687253f3e2d8e2');
INSERT INTO "pact_events" VALUES(5,1,'plan/938e9c219225beb1',4,0,'commit.began','2026-12-25T14:55:25.199770+00:00','8a303bb71eda4a372c426be4d619f3c5f335c1f5dfd694f2d6687253f3e2d8e2','{"plan_hash":"070b4f8ce3cc85dda16b383c138b71f5f2a2e124e2e33fa98b44e9a24e165a69","basis":"b1edc196f68667942fa22c8b7061370438ca95d12f04337747ef5ff725b944eb"}','befa82f6c7ab14d6c185e2ffdca23a37408a11a60de6a6b3263e611ed4967db8');
INSERT INTO "pact_events" VALUES(6,1,'plan/938e9c219225beb1',5,0,'commit.applied','2026-12-25T14:55:25.199770+00:00','befa82f6c7ab14d6c185e2ffdca23a37408a11a60de6a6b3263e611ed4967db8','{"effects":[{"kind":"modified","table":"notes","name":"#1","fields":[{"column":"archived","before":"0","after":"1"}],"text":"In notes, change #1: archived from 0 to 1."},{"kind":"sent","table":"outbox","name":"archived","fields":[{"column":"author","before":null,"after":"\"cy\""}],"text":"Send archived: author \"cy\"."}]}','e1173021d85b332ee0d7177b7f8d3d5aee1c8486406e6ce213164fb64cb4c5d2');
INSERT INTO "pact_events" VALUES(7,1,'plan/938e9c219225beb1',6,0,'commit.finished','2026-12-25T14:55:25.199770+00:00','e1173021d85b332ee0d7177b7f8d3d5aee1c8486406e6ce213164fb64cb4c5d2','{}','f4095263bf8e308e86ec98ff43de098560810cc9588a29168a1797c97f025138');
INSERT INTO "pact_events" VALUES(8,1,'plan/938e9c219225beb1',7,0,'commit.read_back','2026-12-25T14:55:25.207052+00:00','f4095263bf8e308e86ec98ff43de098560810cc9588a29168a1797c97f025138','{"mismatches":[]}','2b74ebfc334ee069f53229667e9aef4bef4fff1d4521b4c26434f8ff9dc13128');
INSERT INTO "pact_events" VALUES(9,1,'plan/938e9c219225beb1',8,0,'plan.receipt','2026-12-25T14:55:25.208899+00:00','2b74ebfc334ee069f53229667e9aef4bef4fff1d4521b4c26434f8ff9dc13128','{"envelope":{"payloadType":"application/vnd.in-toto+json","payload":"eyJfdHlwZSI6Imh0dHBzOi8vaW4tdG90by5pby9TdGF0ZW1lbnQvdjEiLCJzdWJqZWN0IjpbeyJuYW1lIjoicGxhbi85MzhlOWMyMTkyMjViZWIxIiwiZGlnZXN0Ijp7InNoYTI1NiI6IjA3MGI0ZjhjZTNjYzg1ZGRhMTZiMzgzYzEzOGI3MWY1ZjJhMmUxMjRlMmUzM2ZhOThiNDRlOWEyNGUxNjVhNjkifX1dLCJwcmVkaWNhdGVUeXBlIjoidXJuOnBhY3RydW46cmVjZWlwdDp2MSIsInByZWRpY2F0ZSI6eyJqb2IiOiJwbGFuLzkzOGU5YzIxOTIyNWJlYjEiLCJzdGF0ZSI6ImNvbW1pdHRlZCIsImhlYWRzIjp7InBsYW4vOTM4ZTljMjE5MjI1YmViMSI6eyJzZXEiOjcsImhhc2giOiIyYjc0ZWJmYzMzNGVlMDY5ZjUzMjI5NjY3ZTlhZWY0YmVmNGZmZjFkNDUyMWI0YzI2NDM0ZjhmZjlkYzEzMTI4IiwiZXBvY2giOjB9fSwicGxhbiI6IjkzOGU5YzIxOTIyNWJlYjEiLCJwbGFuX2hhc2giOiIwNzBiNGY4Y2UzY2M4NWRkYTE2YjM4M2MxMzhiNzFmNWYyYTJlMTI0ZTJlMzNmYTk4YjQ0ZTlhMjRlMTY1YTY5Iiwib3BlcmF0aW9uIjoiYXJjaGl2ZV9ub3RlcyIsInRpdGxlIjoiQXJjaGl2ZSBhbiBhdXRob3IncyBub3RlcyIsImlucHV0Ijp7ImF1dGhvciI6IlwiY3lcIiJ9LCJwcm9wb3NlZF9ieSI6ImFnZW50OnRpZHktYm90IiwiYXBwcm92ZWRfYnkiOiJwZXJzb246YWRhIiwicGFzc2tleSI6bnVsbCwiY29tbWl0dGVkX2F0IjoiMjAyNi0xMi0yNVQxNDo1NToyNS4xOTk3NzBaIiwicmV2ZXJzZXMiOm51bGwsImVmZmVjdHMiOlt7ImtpbmQiOiJtb2RpZmllZCIsInRhYmxlIjoibm90ZXMiLCJuYW1lIjoiIzEiLCJmaWVsZHMiOlt7ImNvbHVtbiI6ImFyY2hpdmVkIiwiYmVmb3JlIjoiMCIsImFmdGVyIjoiMSJ9XSwidGV4dCI6IkluIG5vdGVzLCBjaGFuZ2UgIzE6IGFyY2hpdmVkIGZyb20gMCB0byAxLiJ9LHsia2luZCI6InNlbnQiLCJ0YWJsZSI6Im91dGJveCIsIm5hbWUiOiJhcmNoaXZlZCIsImZpZWxkcyI6W3siY29sdW1uIjoiYXV0aG9yIiwiYmVmb3JlIjpudWxsLCJhZnRlciI6IlwiY3lcIiJ9XSwidGV4dCI6IlNlbmQgYXJjaGl2ZWQ6IGF1dGhvciBcImN5XCIuIn1dLCJndWFyYW50ZWVzIjpbIk5vdGhpbmcgaW4gbm90ZXMuYm9keSBjaGFuZ2VzLiJdLCJwb3N0Y29uZGl0aW9ucyI6W10sIm1pc21hdGNoZXMiOltdfX0=","signatures":[{"keyid":"56475aa75463474c0285df5dbf2bcab73da651358839e9b77481b2eab107708c","sig":"MachZoRObts60gnefIbKEvfEC3CYr6AqQSTRQpfKj0S6aTj1fpuKBHBJp06fBUxOvzzgnkN/fHk1KxjnczrGDg=="}]}}','88433802deffb78fec1e04b969964d14b812aac6b58988afadc08e0ee0248946');
CREATE TABLE pact_format (version INTEGER NOT NULL);
INSERT INTO "pact_format" VALUES(1);
CREATE TABLE pact_idempotency (
            principal TEXT NOT NULL, key TEXT NOT NULL, plan TEXT NOT NULL, PRIMARY KEY (principal, key)
        );
INSERT INTO "pact_idempotency" VALUES('agent:tidy-bot','938e9c219225beb1','938e9c219225beb1');
CREATE TABLE pact_outbox (id TEXT PRIMARY KEY, at TEXT NOT NULL, message TEXT NOT NULL);
INSERT INTO "pact_outbox" VALUES('938e9c219225beb1-000000','2026-12-25T14:55:25.198679+00:00','{"id":"938e9c219225beb1-000000","topic":"archived","payload":{"author":"cy"}}');
CREATE TABLE pact_passkeys (
            id TEXT PRIMARY KEY, principal TEXT NOT NULL, public_key TEXT NOT NULL, uses INTEGER NOT NULL
        );
CREATE TABLE pact_plans (
            id TEXT PRIMARY KEY, proposer TEXT NOT NULL, operation TEXT NOT NULL, state TEXT NOT NULL,
            created TEXT NOT NULL, sealed TEXT
        );
INSERT INTO "pact_plans" VALUES('938e9c219225beb1','agent:tidy-bot','archive_notes','read_back','2026-12-25T14:55:25.136574+00:00','gAAAAABrLoPd5xx2lnu-fCCVaFtnxVdOsBE3ULO-DARet9Q9SChxFITsK_YwGYjBSOEAVxh0WCrKiw5B7fjzRNBq0GZufIMnCiBEBFGhC0drF6ioTOls2cBFvHOAMaIlTthGHEAAMdtIOUCNEHyd-owKvu-WgVNUkQTsINlKeQQX5cGQCQvhkIhmzv40ingxB8nTHgbNSYYGOBTKSN59_6x-LplYX90VB6AwoDCOCDYqr9pt92aVsb1W7R6UltJ_CKvVY_KU6oUqhzIB45KVoRf5qSX_3u7QVNte1Ch7Ba1YnQ4agEs4SQq-xJVyIp1qFV7VSWFOJTSEfmXBnHuVSgkS239F2IVTtERZZ9HgDj9ck5Tf16uh6ttz9YW9XPg2CmbaaVv0TeK7GX0Ds69jGt18kwPiB7v1k-QZ6VI3GVEZkIiEnOqDEpIT40ian7bdLdg6MRtmNIrXRa-KeK2ucfptYJTP1in-4Dm_JeIwMFWF2PErDrt1lyjBXp3UGaLxwUcoRRpuNoW9DnSJ5LJJnSoIqwtaPr8z_ldY8HDU7fvxhPHFFTuvvsWyFZyTdSjcwedcOQBBNfwOcFxEH0kGrqdjl2Tii9p6oAKIX9VPalEah1lvS7v71xk_j2qtod6bWhXV-Epvsq6fnsvEnQ0bKKSSEZasXYR94knh1zHVkWUxOOMeIL68Z7-RGQKA8U0YzYNNulErw3ViMy6XXwAJQvVitKtxWp-thi2UwRQap2vm_h19rEX6BjcmBuRBd3dnwHJgwY8H-fWTFFQ3IgDP4OtWFdsUyAKOK673rvSnaPeo5QzYsoNBln_TZxS7b0S4GM1C4vQvMazw118ASjlEWXOMMlA3r2P2VwSJMX7MDRjykUJe-NmwnKEZJN-nn6ITitWG1HnppqO_DvuQSZGytDMIu2OEl7KrP_3GizX5QJ5Cl6Totfuzq8lNNb9RRflk98CNKJ3vvyb4XLouRTTScTeE9Fhw54YDHYzXXjnIJtdozL5Op0EvIuaMztfCkplVEFtbWfJOj74O');
CREATE TABLE pact_streams (
        stream TEXT PRIMARY KEY, seq INTEGER NOT NULL, hash TEXT NOT NULL, epoch INTEGER NOT NULL
    );
INSERT INTO "pact_streams" VALUES('credentials',1,'4d7863d87151eb8224c1ab5b80d9240d666f3bbab3b72354f8b3ba05236a3577',0);
INSERT INTO "pact_streams" VALUES('plan/938e9c219225beb1',8,'88433802deffb78fec1e04b969964d14b812aac6b58988afadc08e0ee0248946',0);
CREATE INDEX pact_plans_by_proposer ON pact_plans (proposer, state);
CREATE INDEX pact_plans_by_time ON pact_plans (created);
COMMIT;
