# The Nav2 that benchmarks and tests run: pure pursuit on loopback_sim, with Nav2's usual radius and
# inflation. Waits are long, for a busy machine.
bt_navigator:
  ros__parameters:
    default_server_timeout: 1000
    wait_for_service_timeout: 30000
    error_code_names: [compute_path_error_code, follow_path_error_code]
    odom_topic: odom
planner_server:
  ros__parameters:
    expected_planner_frequency: 1.0
    costmap_update_timeout: 10.0
    planner_plugins: [GridBased]
    GridBased: {plugin: "nav2_navfn_planner::NavfnPlanner", max_planning_time: 20.0}
controller_server:
  ros__parameters:
    controller_frequency: 10.0
    costmap_update_timeout: 2.0
    failure_tolerance: 1.0
    controller_plugins: [FollowPath]
    FollowPath:
      plugin: "nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController"
      desired_linear_vel: 0.8
      transform_tolerance: 1.0
behavior_server:
  ros__parameters:
    behavior_plugins: [spin, backup, wait]
    spin: {plugin: "nav2_behaviors::Spin"}
    backup: {plugin: "nav2_behaviors::BackUp"}
    wait: {plugin: "nav2_behaviors::Wait"}
global_costmap:
  global_costmap:
    ros__parameters:
      global_frame: map
      robot_radius: 0.22
      update_frequency: 2.0
      publish_frequency: 2.0
      track_unknown_space: true
      plugins: [static_layer, obstacle_layer, inflation_layer]
      static_layer: {plugin: "nav2_costmap_2d::StaticLayer"}
      obstacle_layer:
        plugin: "nav2_costmap_2d::ObstacleLayer"
        footprint_clearing_enabled: false
        observation_sources: seen
        seen: {topic: /obstacles, data_type: PointCloud2, max_obstacle_height: 2.0, obstacle_max_range: 1000.0}
      inflation_layer: &inflation
        {plugin: "nav2_costmap_2d::InflationLayer", inflation_radius: 0.7, cost_scaling_factor: 3.0}
local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom
      robot_radius: 0.22
      update_frequency: 2.0
      rolling_window: true
      width: 3
      height: 3
      resolution: 0.05
      plugins: [static_layer, inflation_layer]
      static_layer: {plugin: "nav2_costmap_2d::StaticLayer"}
      inflation_layer: *inflation
loopback_simulator:
  ros__parameters:
    base_frame_id: base_link
    scan_frame_id: base_link
    update_duration: 0.05
    scan_publish_dur: 1000000.0  # the costmaps read no scan
    publish_clock: false
