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
INSERT INTO "pact_credentials" VALUES('37ce8ed6331d73ae3ddedeac88d6e4f7c78aed2bc1823a2a992498d680dc18ff','token','agent:tidy-bot','{"name":"agent:tidy-bot","may_approve":false,"operations":null,"person":null}','2126-12-01T15:19:37.942998+00:00');
CREATE TABLE pact_events (
        position INTEGER PRIMARY KEY,
        v INTEGER NOT NULL, stream TEXT NOT NULL, seq INTEGER NOT NULL, epoch INTEGER NOT NULL,
        type TEXT NOT NULL, at TEXT NOT NULL, prev TEXT NOT NULL, data TEXT NOT NULL, hash TEXT NOT NULL,
        UNIQUE (stream, seq)
    );
INSERT INTO "pact_events" VALUES(1,1,'credentials',1,0,'credential.changed','2026-12-25T15:19:37.942181+00:00','','{"principal":"agent:tidy-bot","change":"token issued"}','bfa7fba1e6854844612ebddc1b4330618654e9401081699914c88a8b8fb50d89');
INSERT INTO "pact_events" VALUES(2,1,'plan/4382e89c51f3770f',1,0,'plan.proposed','2026-12-25T15:19:37.977109+00:00','','{"v":1,"id":"4382e89c51f3770f","operation":"archive_notes","title":"Archive an author''s notes","input":{"author":"\"cy\""},"by":"agent:tidy-bot","person":null,"at":"2026-12-25T15:19:37.962997Z","effects":[{"kind":"modified","table":"notes","name":"#1","fields":[{"column":"archived","before":"0","after":"1"}],"text":"In notes, change #1: archived from 0 to 1."},{"kind":"sent","table":"outbox","name":"archived","fields":[{"column":"author","before":null,"after":"\"cy\""}],"text":"Send archived: author \"cy\"."}],"guarantees":["Nothing in notes.body changes."],"postconditions":[],"step_up":false,"reverses":null,"basis":"64aa3cfaa2397ffb2635357f9fcb6be7f10e353e002858a670c1327a2479500c"}','560800978ff5b4c688952526fcc74af162a34b345494243e3ef1fb033f5652ac');
INSERT INTO "pact_events" VALUES(3,1,'plan/4382e89c51f3770f',2,0,'plan.previewed','2026-12-25T15:19:37.979828+00:00','560800978ff5b4c688952526fcc74af162a34b345494243e3ef1fb033f5652ac','{"plan_hash":"99d6cc1b5f35c33fd567b5909d6351b663f348ab5391bab524b2bca33b2605ed","basis":"64aa3cfaa2397ffb2635357f9fcb6be7f10e353e002858a670c1327a2479500c"}','7b98fd5850644edccbd826264a80f6c721da2e9ba0a2911700cb35d8fd5ae188');
INSERT INTO "pact_events" VALUES(4,1,'plan/4382e89c51f3770f',3,0,'plan.approved','2026-12-25T15:19:37.996758+00:00','7b98fd5850644edccbd826264a80f6c721da2e9ba0a2911700cb35d8fd5ae188','{"plan_hash":"99d6cc1b5f35c33fd567b5909d6351b663f348ab5391bab524b2bca33b2605ed","basis":"64aa3cfaa2397ffb2635357f9fcb6be7f10e353e002858a670c1327a2479500c","by":"person:ada","expires":"2026-12-25T15:34:37.996601Z"}','f9ba18b96338aaee94c3840c52cc6ba9925b045aa5d8a7ea14c88face8ed2593');
INSERT INTO "pact_events" VALUES(5,1,'plan/4382e89c51f3770f',4,0,'commit.began','2026-12-25T15:19:38.012582+00:00','f9ba18b96338aaee94c3840c52cc6ba9925b045aa5d8a7ea14c88face8ed2593','{"plan_hash":"99d6cc1b5f35c33fd567b5909d6351b663f348ab5391bab524b2bca33b2605ed","basis":"64aa3cfaa2397ffb2635357f9fcb6be7f10e353e002858a670c1327a2479500c"}','8493216e3cf8f9429792bd9d38a3ae332801e969a031584828ff2b4b33057c3b');
INSERT INTO "pact_events" VALUES(6,1,'plan/4382e89c51f3770f',5,0,'commit.applied','2026-12-25T15:19:38.012582+00:00','8493216e3cf8f9429792bd9d38a3ae332801e969a031584828ff2b4b33057c3b','{"effects":[{"kind":"modified","table":"notes","name":"#1","fields":[{"column":"archived","before":"0","after":"1"}],"text":"In notes, change #1: archived from 0 to 1."},{"kind":"sent","table":"outbox","name":"archived","fields":[{"column":"author","before":null,"after":"\"cy\""}],"text":"Send archived: author \"cy\"."}]}','5c2bcffb85e3e0a57386a56d28db73835bf931af26cf48ff0e5d1f50c1836b87');
INSERT INTO "pact_events" VALUES(7,1,'plan/4382e89c51f3770f',6,0,'commit.finished','2026-12-25T15:19:38.012582+00:00','5c2bcffb85e3e0a57386a56d28db73835bf931af26cf48ff0e5d1f50c1836b87','{}','93af2e34f97cedc186209d6295ffa6bcc7e2fe6f07bc4f0e7a5440adf5383fc9');
INSERT INTO "pact_events" VALUES(8,1,'plan/4382e89c51f3770f',7,0,'commit.read_back','2026-12-25T15:19:38.018903+00:00','93af2e34f97cedc186209d6295ffa6bcc7e2fe6f07bc4f0e7a5440adf5383fc9','{"mismatches":[]}','4f6e89fe56c1279a21bf481c7a0830163a5a51a5d72a2fcf582de9b83cb0c5e0');
INSERT INTO "pact_events" VALUES(9,1,'plan/4382e89c51f3770f',8,0,'plan.receipt','2026-12-25T15:19:38.020441+00:00','4f6e89fe56c1279a21bf481c7a0830163a5a51a5d72a2fcf582de9b83cb0c5e0','{"envelope":{"payloadType":"application/vnd.in-toto+json","payload":"eyJfdHlwZSI6Imh0dHBzOi8vaW4tdG90by5pby9TdGF0ZW1lbnQvdjEiLCJzdWJqZWN0IjpbeyJuYW1lIjoicGxhbi80MzgyZTg5YzUxZjM3NzBmIiwiZGlnZXN0Ijp7InNoYTI1NiI6Ijk5ZDZjYzFiNWYzNWMzM2ZkNTY3YjU5MDlkNjM1MWI2NjNmMzQ4YWI1MzkxYmFiNTI0YjJiY2EzM2IyNjA1ZWQifX1dLCJwcmVkaWNhdGVUeXBlIjoidXJuOnBhY3RydW46cmVjZWlwdDp2MSIsInByZWRpY2F0ZSI6eyJqb2IiOiJwbGFuLzQzODJlODljNTFmMzc3MGYiLCJzdGF0ZSI6ImNvbW1pdHRlZCIsImhlYWRzIjp7InBsYW4vNDM4MmU4OWM1MWYzNzcwZiI6eyJzZXEiOjcsImhhc2giOiI0ZjZlODlmZTU2YzEyNzlhMjFiZjQ4MWM3YTA4MzAxNjNhNWE1MWE1ZDcyYTJmY2Y1ODJkZTliODNjYjBjNWUwIiwiZXBvY2giOjB9fSwicGxhbiI6IjQzODJlODljNTFmMzc3MGYiLCJwbGFuX2hhc2giOiI5OWQ2Y2MxYjVmMzVjMzNmZDU2N2I1OTA5ZDYzNTFiNjYzZjM0OGFiNTM5MWJhYjUyNGIyYmNhMzNiMjYwNWVkIiwib3BlcmF0aW9uIjoiYXJjaGl2ZV9ub3RlcyIsInRpdGxlIjoiQXJjaGl2ZSBhbiBhdXRob3IncyBub3RlcyIsImlucHV0Ijp7ImF1dGhvciI6IlwiY3lcIiJ9LCJwcm9wb3NlZF9ieSI6ImFnZW50OnRpZHktYm90IiwiYXBwcm92ZWRfYnkiOiJwZXJzb246YWRhIiwicGFzc2tleSI6bnVsbCwiY29tbWl0dGVkX2F0IjoiMjAyNi0xMi0yNVQxNToxOTozOC4wMTI1ODJaIiwicmV2ZXJzZXMiOm51bGwsImVmZmVjdHMiOlt7ImtpbmQiOiJtb2RpZmllZCIsInRhYmxlIjoibm90ZXMiLCJuYW1lIjoiIzEiLCJmaWVsZHMiOlt7ImNvbHVtbiI6ImFyY2hpdmVkIiwiYmVmb3JlIjoiMCIsImFmdGVyIjoiMSJ9XSwidGV4dCI6IkluIG5vdGVzLCBjaGFuZ2UgIzE6IGFyY2hpdmVkIGZyb20gMCB0byAxLiJ9LHsia2luZCI6InNlbnQiLCJ0YWJsZSI6Im91dGJveCIsIm5hbWUiOiJhcmNoaXZlZCIsImZpZWxkcyI6W3siY29sdW1uIjoiYXV0aG9yIiwiYmVmb3JlIjpudWxsLCJhZnRlciI6IlwiY3lcIiJ9XSwidGV4dCI6IlNlbmQgYXJjaGl2ZWQ6IGF1dGhvciBcImN5XCIuIn1dLCJndWFyYW50ZWVzIjpbIk5vdGhpbmcgaW4gbm90ZXMuYm9keSBjaGFuZ2VzLiJdLCJwb3N0Y29uZGl0aW9ucyI6W10sIm1pc21hdGNoZXMiOltdfX0=","signatures":[{"keyid":"56475aa75463474c0285df5dbf2bcab73da651358839e9b77481b2eab107708c","sig":"k95fLpMy/5BApVjFMS7kWwhw5ckWyzcZYWhI0Tp75ONEuzmhpQZXw0TPr+9GWO9mWl3LTZS30xuYAOCLVJsrCQ=="}]}}','2759e560d17a163a3d63d91f57c700ec0f582e46838c8c463f38ebb4ff50f3e3');
CREATE TABLE pact_format (version INTEGER NOT NULL);
INSERT INTO "pact_format" VALUES(1);
CREATE TABLE pact_idempotency (
            principal TEXT NOT NULL, key TEXT NOT NULL, plan TEXT NOT NULL, PRIMARY KEY (principal, key)
        );
INSERT INTO "pact_idempotency" VALUES('agent:tidy-bot','4382e89c51f3770f','4382e89c51f3770f');
CREATE TABLE pact_outbox (id TEXT PRIMARY KEY, at TEXT NOT NULL, message TEXT NOT NULL);
INSERT INTO "pact_outbox" VALUES('4382e89c51f3770f-000000','2026-12-25T15:19:38.011570+00:00','{"id":"4382e89c51f3770f-000000","topic":"archived","payload":{"author":"cy"}}');
CREATE TABLE pact_passkeys (
            id TEXT PRIMARY KEY, principal TEXT NOT NULL, public_key TEXT NOT NULL, uses INTEGER NOT NULL
        );
CREATE TABLE pact_plans (
            id TEXT PRIMARY KEY, proposer TEXT NOT NULL, operation TEXT NOT NULL, state TEXT NOT NULL,
            created TEXT NOT NULL, encrypted TEXT
        );
INSERT INTO "pact_plans" VALUES('4382e89c51f3770f','agent:tidy-bot','archive_notes','read_back','2026-12-25T15:19:37.962997+00:00','gAAAAABrLomKhy2bM3eASLXVYsqlAkto1MJ-f4KIY5QKd7i7RC9zHzshoT5zuDz_0MBYWnEwVQLG49FTBOk-SUXwpiEbhuxgHPo1nvNpbCt8gW4nfRDAOkIICX49LbfC1FHCmX2t6IG-21FvVFSnjyitDijMk9yvN13sg-NelNAn41K_VGzeoXiV-tTKqzNwFcvF34RCiV2jnkkORK04yLNZT56Rkk9z9hjMs3b7hdGVlPIwOFBXt9uY9rD_aubFwlZUQboGuzse4gZc-4C_qnFxCcPAklOfsjYYOhc9TMICC0hCRadQHPKhUTCdPQncWXoAzKfndjyQFBpSgK0OPFgatngRekwHYb2sm030Odi4AGZio4kgDbK90-Y2kGTJE8C_i96LHFhGlmsU-6GaTAmI4p1BiAzH0gj4Cn7I65qHoapq4pPEGtjs5wbmyDjB_dHcm3HOlOy5C-_m1VFkJVvQ07XOWItownQN6QPneoqc0-efbaqyIavJdiDqrUXW38zeQz8C2wHgdCxYfxPMGn1sbCRIuf8eXruaeME2QqKZ8kpkGBqgh3ZTXj5aNl4OprpBc0YqgrJkk6UOYh_J2argeMJAyOsyPzE5pauqqss1xisUS57Z9bK_iAZ6CKkinaJv273ojLc_3Y2gYYXK9XGzvKsoB9Q3zUofoB8tiyV_NjKXnNSQinMZeo-rZr7-kUrVaFvdSqZOj02RCuwZAZrQcH8VRUssrEffrTtoVbjp20z5rjJ0JX0NrV3kL1Ljmkj13PJ9Y0vLUKfUYX0MZuMz6-1PSIp4ZeXoZRVwnRpcUyRx6pAID2sbYH2J-JTjH5u54jcuAKhkd4jLS8AS4bdA_CK8g7Jo_tYU8I3Ko1y0U-SXFaDQVthnzElgV55_Z-kFPDCXl1Zxywpxxk-rrxwX7GrmnYBrJ_qJnzSlbYAHMk1gbpyJUahnczpQE1E2N2fw3eiB7EUP--yDS85RqFk8HfWCxg-LrMox1FrcBtsEf7B47OFSFmlltEdPEY3prPtDNbr_OC3R');
CREATE TABLE pact_streams (
        stream TEXT PRIMARY KEY, seq INTEGER NOT NULL, hash TEXT NOT NULL, epoch INTEGER NOT NULL
    );
INSERT INTO "pact_streams" VALUES('credentials',1,'bfa7fba1e6854844612ebddc1b4330618654e9401081699914c88a8b8fb50d89',0);
INSERT INTO "pact_streams" VALUES('plan/4382e89c51f3770f',8,'2759e560d17a163a3d63d91f57c700ec0f582e46838c8c463f38ebb4ff50f3e3',0);
CREATE INDEX pact_plans_by_proposer ON pact_plans (proposer, state);
CREATE INDEX pact_plans_by_time ON pact_plans (created);
COMMIT;
