use super::*;

/// A socket a word: its numbering, then a character a listed core (1 present, 0 absent, ? unknown).
fn summary_as(text: impl AsRef<[u8]>, expected: Expected) -> Result<String> {
    let cores = read(&encoding_rs::UTF_8.decode(text.as_ref()).0, expected)?;
    let format = cores[0].format;
    let sockets = cores.chunk_by(|a, b| (&a.node, a.socket) == (&b.node, b.socket)).map(|cores| {
        let states: String = cores.iter().map(|core| ['1', '0', '?'][core.state as usize]).collect();
        format!(" {:?}:{states}", cores[0].numbering)
    });
    Ok(format!("{format}{}", sockets.collect::<String>()))
}

fn summary(text: impl AsRef<[u8]>) -> String {
    summary_as(text, Expected { cores: Some(4), ..Expected::default() }).unwrap()
}

const SENSOR: &str = "\
p0_core0_temp    | na         |            | na    | na | na | na | na | na | na
p0_core1_temp    | 38.000     | degrees C  | ok    | na | na | na | 85.000 | 95.000 | na
p0_core2_temp    | 0.000      | degrees C  | ok    | na | na | na | 85.000 | 95.000 | na
gpu0_core_temp   | 40.000     | degrees C  | ok    | na | na | na | na | na | na
cpu0_core3       | 0x0        | discrete   | 0x0080| na | na | na | na | na | na
p1_core0_temp    | na         |            | na    | na | na | na | na | na | na
";

#[test]
fn silence_is_absence_only_beside_live_siblings() {
    assert_eq!(summary(SENSOR), "ipmitool Physical:011? Physical:????");
}

#[test]
fn a_socket_without_lines_is_unknown() {
    let expected = Expected { sockets: Some(3), cores: Some(2), is_physical: false };
    let found = summary_as("p1_core0_temp | 38\np1_core1_temp | na", expected).unwrap();
    assert_eq!(found, "ipmitool Physical:?? Physical:10 Physical:??");
}

#[test]
fn a_pasted_listing_reads_as_the_clean_one() {
    let pasted =
        format!("\u{feff}\x1b[1mroot@bmc\x1b[0m:~# ipmitool sensor | grep core\n\n{SENSOR}root@bmc:~# ");
    for text in [
        pasted.replace('\n', "\r\n"),
        pasted.replace(' ', "\u{a0}"),
        pasted.replace('.', ","),
        pasted.to_uppercase(),
    ] {
        assert_eq!(summary(&text), summary(SENSOR), "{text}");
    }
    assert_eq!(
        summary(pasted.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
        summary(SENSOR)
    );
}

#[test]
fn a_cut_or_garbled_line_is_no_absent_core() {
    assert_eq!(summary("p0_core0_temp | 38\np0_core1_temp | err\np0_core2_temp |"), "ipmitool Physical:1???");
}

#[test]
fn sdr_in_its_three_forms() {
    let short =
        "p0_core0_temp | 38 degrees C | ok\np0_core1_temp | disabled | ns\np0_core2_temp | no reading | ns";
    assert_eq!(summary(short), "ipmitool Physical:100?");
    assert_eq!(summary("p0_core0_temp,38,degrees C,ok\np0_core1_temp,,,ns"), "ipmitool Physical:10??");
    let long = "p0_core0_temp | 11h | ok | 3.1 | 38 degrees C\np0_core1_temp | 14h | ns | 3.2 | Disabled\n\
                p0_core2_temp | 17h | ns | 3.3 | Disabled\ncpu0_core2 | 18h | ok | 208.3 | Presence detected";
    assert_eq!(summary(long), "ipmitool Physical:10??");
}

#[test]
fn power8_counts_from_one_across_sockets() {
    let text = "CPU Core Temp 13 | 41 degrees C | ok\nCPU Core Temp 15 | disabled | ns";
    let found = summary_as(text, Expected::default()).unwrap();
    assert_eq!(found, "ipmitool Physical:???????????? Physical:1?0?????????");
}

#[test]
fn rvitals_omits_absent_cores() {
    let text =
        "cn1: Ambient: 23 C\ncn1: P0 Core1 Temp: 38 C\ncn1: P0 Core2 Temp: 37 C\ncn2: P0 Core0 Temp: 30 C";
    assert_eq!(summary(text), "rvitals Physical:0110 Physical:1000");
}

#[test]
fn lm_sensors_gives_counts_alone() {
    let intel = "coretemp-isa-0000\nAdapter: ISA adapter\nPackage id 0:  +45.0°C  (high = +80.0°C, crit = +98.0°C)\n\
                 Core 0:  +40.0°C  (high = +80.0°C, crit = +98.0°C)\nCore 8:  N/A\n\ncoretemp-isa-0001\nCore 1:  +41.0 C";
    assert_eq!(summary(intel), "lm-sensors Unproven:1? Unproven:1");
    assert_eq!(
        summary("Core 0: +40,0°C\nCore 9: +104.0°F\nCore 0: +41.0°C"),
        "lm-sensors Unproven:11 Unproven:1"
    );
    assert_eq!(
        summary("coretemp-isa-0000\nCore 0:\n  temp2_input: 40.000\n  temp2_max: 80.000"),
        "lm-sensors Unproven:1"
    );
    let power = "ibmpowernv-isa-0000\nChip 0 Core 0: +0.0°C\nChip 0 Core 0: 3.00 W\nChip 8 Core 4: +44.0°C";
    assert_eq!(summary(power), "lm-sensors Logical:1 Logical:1");
}

#[test]
fn prometheus_exporters() {
    let ipmi = "ipmi_temperature_celsius{id=\"18\",name=\"p0_core1_temp\"} 24\nipmi_temperature_state{name=\"p0_core3_temp\"} 0\n\
                ipmi_temperature_celsius{id=\"19\",name=\"p0_core2_temp\"} NaN\nipmi_sensor_value{name=\"p0_core0_temp\",type=\"N/A\"} NaN";
    assert_eq!(summary(ipmi), "Prometheus Physical:010?");
    let hwmon = "node_hwmon_sensor_label{chip=\"platform_coretemp_1\",label=\"core_0\",sensor=\"temp2\"} 1\n\
                 node_hwmon_temp_celsius{chip=\"platform_coretemp_1\",sensor=\"temp2\"} 54";
    let cores = read(hwmon, Expected::default()).unwrap();
    assert_eq!((cores[0].socket, cores[0].core, cores[0].celsius), (Some(1), 0, Some(54.0)));
}

#[test]
fn redfish_is_unproven_until_the_user_vouches() {
    let text = r#"$ curl bmc/redfish/v1/Chassis/1/Thermal
        {"Temperatures": [{"MemberId": "Core_1_CPU0", "Name": "x", "ReadingCelsius": 41, "Status": {"State": "Enabled"}},
        {"Name": "Core 2 CPU0", "ReadingCelsius": 0, "Status": {"State": "Absent"}}, {"Name": "Inlet", "ReadingCelsius": 20}]}"#;
    assert_eq!(summary(text), "Redfish Unproven:1?");
    assert_eq!(
        summary_as(text, Expected { is_physical: true, ..Expected::default() }).unwrap(),
        "Redfish Physical:?10"
    );
    assert!(
        summary_as(&text[..150], Expected::default()).unwrap_err().to_string().contains("not whole JSON")
    );
}

#[test]
fn device_tree_names_hold_chip_and_core() {
    assert_eq!(
        summary("l2-cache@20000008  PowerPC,POWER9@4  PowerPC,POWER9@80c/"),
        "device tree Physical:0100 Physical:0001"
    );
    assert_eq!(summary("CPU0: PowerPC,POWER9@4 {\nCPU1: PowerPC,POWER9@8 {"), "device tree Physical:0110");
    assert_eq!(summary("PowerPC , POWER9@4\n\"PowerPC\";\"POWER9@8\""), "device tree Physical:0110");
    assert_eq!(summary("PowerPC,POWER9@0\nPowerPC,POWER9@8\nPowerPC,POWER9@10"), "device tree Unproven:111");
}

#[test]
fn cpuinfo_counts_cores_and_not_threads() {
    let thread = |core| format!("processor\t: 0\nphysical id\t: 0\ncore id\t\t: {core}\nflags\t: a,b\n\n");
    assert_eq!(summary([0, 8, 0, 8].map(thread).concat()), "cpuinfo Unproven:11");
    let threads: String =
        (0..8).map(|cpu| format!("processor\t: {cpu}\ncpu\t\t: POWER9, altivec supported\n\n")).collect();
    assert_eq!(summary(threads + "platform\t: PowerNV"), "cpuinfo Logical:11");
}

#[test]
fn a_typed_table() {
    assert_eq!(
        summary("host;sensor;reading\na;p0_core0_temp;38,5\na;p0_core1_temp;na"),
        "table Physical:10??"
    );
}

#[test]
fn refusals_name_their_cause() {
    for (text, cause) in [
        ("k10temp-pci-00c3\nAdapter: PCI adapter\nTctl: +40.0°C", "lm-sensors output, but lists no sensor"),
        ("proc0: Processor Module\n  core2: POWER9 Core (*)", "format is not recognised"),
        ("PowerPC,POWER8@0\nPowerPC,POWER8@8", "no core of a POWER8 die"),
        ("POWER9@4 POWER9@8\nPOWER9@4 POWER9@c", "as when listings are joined"),
        ("--------\ncn[1-99999999]\n--------\nPOWER9@4", "over 100000 nodes"),
        ("p0_core0_temp | 38\np0_core0_temp | na", "listed twice"),
        ("time,sensor,value\n1,p0_core0_temp,3", "harvest_readings"),
        ("PowerPC,POWER9@78", "no core of a POWER9 die"),
        ("\n", "empty"),
    ] {
        assert!(summary_as(text, Expected::default()).unwrap_err().to_string().contains(cause), "{text}");
    }
}

/// Each node with the states of its cores, on a die of four.
fn nodes(text: &str) -> String {
    let cores = read(text, Expected { cores: Some(4), ..Expected::default() }).unwrap();
    let nodes = cores.chunk_by(|a, b| a.node == b.node).map(|cores| {
        let states: String = cores.iter().map(|core| ['1', '0', '?'][core.state as usize]).collect();
        format!("{}:{states}", cores[0].node.as_deref().unwrap_or("-"))
    });
    nodes.collect::<Vec<_>>().join(" ")
}

#[test]
fn parallel_shells_give_a_map_for_each_node() {
    let (a, b) = ("PowerPC,POWER9@4", "PowerPC,POWER9@c");
    let rule = "----------------";
    assert_eq!(nodes(&format!("$ pdsh ls\nb: {b}\na: {a}\n")), "a:0100 b:0001");
    assert_eq!(nodes(&format!("==> a.txt <==\n{a}\n\n==> b.txt <==\n{b}")), "a:0100 b:0001");
    assert_eq!(nodes(&format!("a | CHANGED | rc=0 >>\n{a}\nb | CHANGED | rc=0 >>\n{b}")), "a:0100 b:0001");
    assert_eq!(
        nodes(&format!("{rule}\nn[08-09],x (3)\n{rule}\n{a}\n{rule}\nn10\n{rule}\n{b}")),
        "n08:0100 n09:0100 n10:0001 x:0100"
    );
    assert_eq!(nodes(&format!("{rule}\nSurvey\n{rule}\na: {a}\nb: {b}")), "a:0100 b:0001");
}

#[test]
fn an_error_takes_the_map_from_the_nodes_that_it_concerns() {
    let both = "a: P0 Core1 Temp: 38 C\nb: P0 Core2 Temp: 38 C";
    for (error, expected) in [
        ("b: [mgmt]: Error: Timeout", "a:0100 b:??1?"),
        ("Error: b: timeout", "a:0100 b:??1?"),
        ("pdsh@head: a: ssh exited with exit code 255", "a:?1?? b:0010"),
        ("c: ssh: connect to host c port 22: No route to host", "a:0100 b:0010 c:????"),
        ("^C", "a:?1?? b:??1?"),
        ("Connection to head closed.", "a:0100 b:0010"),
    ] {
        assert_eq!(nodes(&format!("{both}\n{error}")), expected, "{error}");
    }
    let listing = "p0_core0_temp | 38\np0_core1_temp | na\n";
    assert_eq!(nodes(&format!("{listing}Error reading sensor p0_core2_temp (#03)")), "-:1???");
    assert_eq!(
        nodes(&format!("Unable to Get Channel Cipher Suites\nError Log | 0x0 | discrete\n{listing}")),
        "-:10??"
    );
}

#[test]
fn fillers_are_no_temperatures() {
    let listing = |readings: [&str; 4]| -> String {
        (0..)
            .zip(readings)
            .map(|(core, reading)| format!("p0_core{core}_temp | {reading} | degrees C | ok\n"))
            .collect()
    };
    assert_eq!(nodes(&listing(["38.000", "-1.000", "255.000", "0.000"])), "-:1001");
    assert_eq!(nodes(&listing(["38.000", "0.000", "0.000", "39.000"])), "-:1??1");
    assert_eq!(nodes(&listing(["38.000", "na", "-128.000", "65535"])), "-:10??");
}

#[test]
fn freeipmi_with_its_optional_columns() {
    let states = "1 | p0_core0_temp | Temperature | Nominal | 100.40 | F | 'OK'\n\
                  2 | p0_core1_temp | Temperature | N/A | N/A | N/A | N/A\n\
                  3 | p0_core2_temp | Temperature | N/A | N/A | C | N/A\n\
                  4 | cpu0_core2 | Processor | Nominal | N/A | N/A | 'Processor Presence detected'\n\
                  5 | p0_core3_temp | Temperature";
    assert_eq!(summary(states), "FreeIPMI Physical:10??");
    assert_eq!(summary("1,p0_core0_temp,38.00,C,'OK'\n2,p0_core1_temp,N/A,C,N/A"), "FreeIPMI Physical:10??");
}

#[test]
fn verbose_ipmitool_in_both_commands() {
    let text = "Sensor ID              : p0_core0_temp (0x11)\n Sensor Reading        : 38 (+/- 0.500) degrees C\n\n\
                Sensor ID              : p0_core1_temp (0x14)\n Sensor Reading        :  Unable to read sensor: Device Not Present\n\n\
                Sensor ID              : p0_core2_temp (0x17)\n Sensor Reading        : No Reading\n\n\
                Sensor ID              : p0_core3_temp (0x1a)\n Entity ID             : 3.3";
    assert_eq!(summary(text), "ipmitool Physical:100?");
}

#[test]
fn openbmc_omits_absent_cores_unless_the_page_is_partial() {
    let metrics = r#"{"TemperatureReadingsCelsius": [{"DataSourceUri": "/Sensors/temperature_p0_core1_temp", "Reading": 38}]}"#;
    assert_eq!(summary(metrics), "Redfish Physical:0100");
    let member = r#"{"Name": "p0 core1 temp", "Reading": 38}, {"Name": "p0 core2 temp", "Reading": null}"#;
    assert_eq!(summary(format!(r#"{{"Members": [{member}]}}$ "#)), "Redfish Physical:01?0");
    assert_eq!(
        summary(format!(r#"{{"Members": [{member}], "Members@odata.count": 9}}"#)),
        "Redfish Physical:?1??"
    );
}

#[test]
fn sensors_json_may_repeat_a_label() {
    let text = r#"{"ibmpowernv-isa-0000": {"Adapter": "ISA adapter", "Chip 0 Core 0": {"temp1_input": 40.0},
        "Chip 0 Core 4": {"temp2_highest": 60.0, "temp2_input": 41.0}, "Chip 0 Core 0": {"power1_input": 3.0}}}"#;
    assert_eq!(summary(text), "lm-sensors Logical:11");
}

#[test]
fn a_power8_module_has_two_dies_of_six_cores() {
    let found = summary_as("POWER8@20 POWER8@28 POWER8@70 POWER8@a8 POWER8@e0", Expected::default()).unwrap();
    assert_eq!(found, "device tree Physical:110001 Physical:010100");
}
