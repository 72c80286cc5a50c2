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
INSERT INTO "pact_credentials" VALUES('e3e5c63856a01dc3c5b75e8876df9b7f3dc27bb91c8f5239696653becc195e92','token','agent:tidy-bot','{"name":"agent:tidy-bot","may_approve":false,"operations":null,"person":null}','2126-12-06T10:07:22.957831+00:00');
CREATE TABLE pact_events (
        position INTEGER PRIMARY KEY,
        v INTEGER NOT NULL, stream TEXT NOT NULL, seq INTEGER NOT NULL, epoch INTEGER NOT NULL,
        type TEXT NOT NULL, at TEXT NOT NULL, prev TEXT NOT NULL, data TEXT NOT NULL, hash TEXT NOT NULL,
        UNIQUE (stream, seq)
    );
INSERT INTO "pact_events" VALUES(1,1,'credentials',1,0,'credential.changed','2026-12-30T10:07:22.956552+00:00','','{"principal":"agent:tidy-bot","change":"token issued"}','e9a7da58fd9bb716477b563c8eab23d0b5ed5cf4c92431298c5bec19a03589a4');
INSERT INTO "pact_events" VALUES(2,1,'plan/4457a01ff3c9c27c',1,0,'plan.proposed','2026-12-30T10:07:23.005612+00:00','','{"v":2,"id":"4457a01ff3c9c27c","operation":"archive_notes","title":"Archive an author''s notes","input":{"author":"\"cy\""},"by":"agent:tidy-bot","person":null,"at":"2026-12-30T10:07:22.982001Z","effects":[{"kind":"modified","table":"notes","name":"#1","fields":[{"column":"archived","before":"0","after":"1"}],"text":"In notes, change #1: archived from 0 to 1."},{"kind":"sent","table":"outbox","name":"archived","fields":[{"column":"author","before":null,"after":"\"cy\""}],"text":"Send archived: author \"cy\"."}],"guarantees":["Nothing in notes.body changes."],"postconditions":[],"step_up":false,"reverses":null,"basis":"60800869263db5f29af520200d53e438545f409791ff0cc8486cbf16bcc961b5"}','1593b2828387aa8ae1bb8761f9214b4adfa8643b38ec957fb1f3af98f9956a5f');
INSERT INTO "pact_events" VALUES(3,1,'plan/4457a01ff3c9c27c',2,0,'plan.previewed','2026-12-30T10:07:23.008323+00:00','1593b2828387aa8ae1bb8761f9214b4adfa8643b38ec957fb1f3af98f9956a5f','{"plan_hash":"d4e1c42494030d15f157ce8fb17ddfdd4ac268ef2564b7d47cc1a6d101bd4256","basis":"60800869263db5f29af520200d53e438545f409791ff0cc8486cbf16bcc961b5"}','dca53e58bbe35a8a0cd9298b0646f2b682292b8a1509f2dba96663c0f4a17164');
INSERT INTO "pact_events" VALUES(4,1,'plan/4457a01ff3c9c27c',3,0,'plan.approved','2026-12-30T10:07:23.025285+00:00','dca53e58bbe35a8a0cd9298b0646f2b682292b8a1509f2dba96663c0f4a17164','{"plan_hash":"d4e1c42494030d15f157ce8fb17ddfdd4ac268ef2564b7d47cc1a6d101bd4256","basis":"60800869263db5f29af520200d53e438545f409791ff0cc8486cbf16bcc961b5","by":"person:ada","expires":"2026-12-30T10:22:23.025161Z"}','3c3ecf7ffb16e225dbc3d8b495ccb29e70ded65af475af2b252a34ae9f5a9850');
INSERT INTO "pact_events" VALUES(5,1,'plan/4457a01ff3c9c27c',4,0,'commit.began','2026-12-30T10:07:23.043775+00:00','3c3ecf7ffb16e225dbc3d8b495ccb29e70ded65af475af2b252a34ae9f5a9850','{"plan_hash":"d4e1c42494030d15f157ce8fb17ddfdd4ac268ef2564b7d47cc1a6d101bd4256","basis":"60800869263db5f29af520200d53e438545f409791ff0cc8486cbf16bcc961b5"}','cba8ed26f4adbb1c3715bb3a685976b7ef9e6b72cd226252be1e1bdae905aaad');
INSERT INTO "pact_events" VALUES(6,1,'plan/4457a01ff3c9c27c',5,0,'commit.applied','2026-12-30T10:07:23.043775+00:00','cba8ed26f4adbb1c3715bb3a685976b7ef9e6b72cd226252be1e1bdae905aaad','{"effects":[{"kind":"modified","table":"notes","name":"#1","fields":[{"column":"archived","before":"0","after":"1"}],"text":"In notes, change #1: archived from 0 to 1."},{"kind":"sent","table":"outbox","name":"archived","fields":[{"column":"author","before":null,"after":"\"cy\""}],"text":"Send archived: author \"cy\"."}]}','09835b03a626da685bb0b430adcafc85395dc2147a9c195ecccb0b3e147a445c');
INSERT INTO "pact_events" VALUES(7,1,'plan/4457a01ff3c9c27c',6,0,'commit.finished','2026-12-30T10:07:23.043775+00:00','09835b03a626da685bb0b430adcafc85395dc2147a9c195ecccb0b3e147a445c','{}','0f240a487539175a8e12d526671d555be747622d50667cda5042259545103a30');
INSERT INTO "pact_events" VALUES(8,1,'plan/4457a01ff3c9c27c',7,0,'commit.read_back','2026-12-30T10:07:23.051115+00:00','0f240a487539175a8e12d526671d555be747622d50667cda5042259545103a30','{"mismatches":[]}','2bce0dde114a2223a291826fca4c9bf5be7b0030e3a33a296a5dfdba689dab17');
INSERT INTO "pact_events" VALUES(9,1,'plan/4457a01ff3c9c27c',8,0,'plan.receipt','2026-12-30T10:07:23.052948+00:00','2bce0dde114a2223a291826fca4c9bf5be7b0030e3a33a296a5dfdba689dab17','{"envelope":{"payloadType":"application/vnd.in-toto+json","payload":"eyJfdHlwZSI6Imh0dHBzOi8vaW4tdG90by5pby9TdGF0ZW1lbnQvdjEiLCJzdWJqZWN0IjpbeyJuYW1lIjoicGxhbi80NDU3YTAxZmYzYzljMjdjIiwiZGlnZXN0Ijp7InNoYTI1NiI6ImQ0ZTFjNDI0OTQwMzBkMTVmMTU3Y2U4ZmIxN2RkZmRkNGFjMjY4ZWYyNTY0YjdkNDdjYzFhNmQxMDFiZDQyNTYifX1dLCJwcmVkaWNhdGVUeXBlIjoidXJuOnBhY3RydW46cmVjZWlwdDp2MSIsInByZWRpY2F0ZSI6eyJqb2IiOiJwbGFuLzQ0NTdhMDFmZjNjOWMyN2MiLCJzdGF0ZSI6ImNvbW1pdHRlZCIsImhlYWRzIjp7InBsYW4vNDQ1N2EwMWZmM2M5YzI3YyI6eyJzZXEiOjcsImhhc2giOiIyYmNlMGRkZTExNGEyMjIzYTI5MTgyNmZjYTRjOWJmNWJlN2IwMDMwZTNhMzNhMjk2YTVkZmRiYTY4OWRhYjE3IiwiZXBvY2giOjB9fSwicGxhbiI6IjQ0NTdhMDFmZjNjOWMyN2MiLCJwbGFuX2hhc2giOiJkNGUxYzQyNDk0MDMwZDE1ZjE1N2NlOGZiMTdkZGZkZDRhYzI2OGVmMjU2NGI3ZDQ3Y2MxYTZkMTAxYmQ0MjU2Iiwib3BlcmF0aW9uIjoiYXJjaGl2ZV9ub3RlcyIsInRpdGxlIjoiQXJjaGl2ZSBhbiBhdXRob3IncyBub3RlcyIsImlucHV0Ijp7ImF1dGhvciI6IlwiY3lcIiJ9LCJwcm9wb3NlZF9ieSI6ImFnZW50OnRpZHktYm90IiwiYXBwcm92ZWRfYnkiOiJwZXJzb246YWRhIiwicGFzc2tleSI6bnVsbCwiY29tbWl0dGVkX2F0IjoiMjAyNi0xMi0zMFQxMDowNzoyMy4wNDM3NzVaIiwicmV2ZXJzZXMiOm51bGwsImVmZmVjdHMiOlt7ImtpbmQiOiJtb2RpZmllZCIsInRhYmxlIjoibm90ZXMiLCJuYW1lIjoiIzEiLCJmaWVsZHMiOlt7ImNvbHVtbiI6ImFyY2hpdmVkIiwiYmVmb3JlIjoiMCIsImFmdGVyIjoiMSJ9XSwidGV4dCI6IkluIG5vdGVzLCBjaGFuZ2UgIzE6IGFyY2hpdmVkIGZyb20gMCB0byAxLiJ9LHsia2luZCI6InNlbnQiLCJ0YWJsZSI6Im91dGJveCIsIm5hbWUiOiJhcmNoaXZlZCIsImZpZWxkcyI6W3siY29sdW1uIjoiYXV0aG9yIiwiYmVmb3JlIjpudWxsLCJhZnRlciI6IlwiY3lcIiJ9XSwidGV4dCI6IlNlbmQgYXJjaGl2ZWQ6IGF1dGhvciBcImN5XCIuIn1dLCJndWFyYW50ZWVzIjpbIk5vdGhpbmcgaW4gbm90ZXMuYm9keSBjaGFuZ2VzLiJdLCJwb3N0Y29uZGl0aW9ucyI6W10sIm1pc21hdGNoZXMiOltdfX0=","signatures":[{"keyid":"56475aa75463474c0285df5dbf2bcab73da651358839e9b77481b2eab107708c","sig":"blWtkKVDj8EWyHnYEuPUxpmZP9oU3D303Z3wUU4d/qpRQlD4hd22XdwgqSwgO2MWuu4zYp1dc556t8BoFBaEDA=="}]}}','03538aa936b7d774b0ea04a1b5635a89b51a0939a2a6950b2cd2d28241dc50b5');
CREATE TABLE pact_format (version INTEGER NOT NULL);
INSERT INTO "pact_format" VALUES(2);
CREATE TABLE pact_idempotency (
            principal TEXT NOT NULL, key TEXT NOT NULL, plan TEXT NOT NULL, PRIMARY KEY (principal, key)
        );
INSERT INTO "pact_idempotency" VALUES('agent:tidy-bot','4457a01ff3c9c27c','4457a01ff3c9c27c');
CREATE TABLE pact_outbox (id TEXT PRIMARY KEY, at TEXT NOT NULL, message TEXT NOT NULL);
INSERT INTO "pact_outbox" VALUES('4457a01ff3c9c27c-000000','2026-12-30T10:07:23.042266+00:00','{"id":"4457a01ff3c9c27c-000000","topic":"archived","payload":{"author":"cy"}}');
CREATE TABLE pact_passkeys (
            id TEXT PRIMARY KEY, principal TEXT NOT NULL, public_key TEXT NOT NULL, uses INTEGER NOT NULL
        );
CREATE TABLE pact_plans (
            id TEXT PRIMARY KEY, proposer TEXT NOT NULL, operation TEXT NOT NULL, state TEXT NOT NULL,
            created TEXT NOT NULL, encrypted TEXT
        );
INSERT INTO "pact_plans" VALUES('4457a01ff3c9c27c','agent:tidy-bot','archive_notes','read_back','2026-12-30T10:07:22.982001+00:00','gAAAAABrNNfb3hKHgDMvQvkyOAotln9xOEE30kz0NuuA5frGwR3OM_ipxgVVf_MbiDtMrbWpQ_sTcEWfydrutQ46NSBk9GfgfCxfqdL-Xrudrkfb286CYd9pS7WRwwuQGXXADia6bX0392pAirYkpszFTISTXRdrQdvfkG5yfkFOmXxXW-injVg7F5czuOYxshHHOcHHChIMI3b7i9V6Qy-po8KWixOeIo74DSPpAIstjfDPrvNz0rQWmCETbWQ7lO7Q9kyUTjP0Yq60DE-mtSFp0-HndBaIquw9Z_29ZWlu4IuQDcirvcd0jMaaCQ23rwrkutVwfstZ28i_dvAyRJriAI_BnfJEJbG76Fmo8RbhR-ztYb3z-WDDzB-EkTRzqMxVZhMakPpWO6G1yfzGX7aim92qeFBAxj-NsKPyIDfHHzZeIFZNPI2viBlZP4Sd3Vkp14oAK8k-0CoKMva_AnZxAChWUeHuhQhujmNeDcfQglE13kIY5fn6Dfz87R9DueZZWBvHWknvxlm4O-J6rtdnb-mrd1SwY2Zj_pyfZJZlGF_doNM49z-eR3vpbokKn6mPJkN1dIBJUklnHcDxmgDTsdHXXo53eLm9ydGrN5Kg274H84XXQEv7kwUCX1d_OYdpqPJd0Na1tfoVHhgM9Tp-J58wcpwH-W3DBNDluGpudOsZItjz7l4EEDqRAVC87FtQyiVlywU1vVTYeGwXBoIqnqcxIRf3WqfoIia4WQIp2Dl2vZ-IdhOb38mqH6-FYf_f4frhfPoI-ADbdXP4HM411SmlgWKn_Krc6axBaRlkFmTGXlLpnogAVDundCAlrx8gzTROFUfVl28_FYQIO2IVwS_uTkMHJmr_0o2ET335PcDaQ3j1nz0pVBYStiC3mxhEcsOg2gB-XHMZfdskmGsYp2uICJH6LwEzPRSFnijlLhwOssFi5VBm7nnqBjDYIfbBGRSZTg4L7lZua3HxpbuHxhKCE2jqxe-ChcFlcmVFLMJbKOaD4smmdmfDg8Yaly9lmBQ7WC3AHO9dLzO5l_bT8L9YNh4NU2SIzdTBfCfp5pGoItoksSFswV-crkgmCwoI3xXOf55Z-Dk5Jp-BVwI_ZHBAiwdAymz94qucf4d3L2prpouyMsVz6MF5Z12LoppWcTr90nxVXBkyKR9LsUfS03ts0PUT1_Ka3W_62GfrTu-RbJi-VTdQtGA9KfbkVkR3Ae6cMwqJKyv_ci7rDng7_V9b4wKvVxG0OGoE47okbYcscVpEzdB9jFOtJZbBMOYkPfi9eWzmFh6pqRGbOi_Tc3aOY8DyiNqbfqwkYZNW8_oKreVNQVIi8HJPLYFtqx3HiHwJK7g0Zh6ZPWRrb-YpMGW3fvL7N9lI2dhA59F7gqFIXqNKD-8=');
CREATE TABLE pact_streams (
        stream TEXT PRIMARY KEY, seq INTEGER NOT NULL, hash TEXT NOT NULL, epoch INTEGER NOT NULL
    );
INSERT INTO "pact_streams" VALUES('credentials',1,'e9a7da58fd9bb716477b563c8eab23d0b5ed5cf4c92431298c5bec19a03589a4',0);
INSERT INTO "pact_streams" VALUES('plan/4457a01ff3c9c27c',8,'03538aa936b7d774b0ea04a1b5635a89b51a0939a2a6950b2cd2d28241dc50b5',0);
CREATE INDEX pact_plans_by_proposer ON pact_plans (proposer, state);
CREATE INDEX pact_plans_by_time ON pact_plans (created);
CREATE INDEX pact_plans_by_state ON pact_plans (state, created);
COMMIT;
